//! Other systems' queues, turned into jobs through the client.
