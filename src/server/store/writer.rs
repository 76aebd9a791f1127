//! The one way to write.
//!
//! Writers take turns, across processes too, so a write may check and then change with nothing in between. Writes that
//! queue up while one is being committed share the next transaction, and its wait for the disk.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use sqlx::any::AnyConnectOptions;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};
use tokio::sync::{mpsc, oneshot, watch};

use super::dialect::Dialect;
use super::schema;
use super::setback::{Setback, next_written_at};
use super::transaction::Transaction;
use crate::server::failure::{Failure, Result};
use crate::server::units::Moment;

const WRITES_PER_TRANSACTION: usize = 32;

/// The latest commit that this process knows of, as the last number that the store gave out.
pub type Clock = watch::Sender<i64>;

/// Moves `clock` on to `latest`, and says whether that was news.
pub fn advance_clock(clock: &Clock, latest: i64) -> bool {
    clock.send_if_modified(|known| {
        let is_news = latest > *known;
        if is_news {
            *known = latest;
        }
        is_news
    })
}

/// What one write does in a transaction, given its data.
pub type Operation<D, T> = for<'a> fn(&'a mut Transaction, &'a D) -> BoxFuture<'a, Result<T>>;

/// Hands writes to the task that owns the writing connection.
pub struct Writer {
    messages: mpsc::UnboundedSender<Message>,
}

enum Message {
    Write(Box<dyn Write>),
    Close,
}

impl Writer {
    pub fn spawn(
        connection: AnyConnection,
        options: AnyConnectOptions,
        dialect: &'static Dialect,
        clock: Clock,
        mend_setback: Operation<Setback, ()>,
    ) -> Self {
        let (messages, receiver) = mpsc::unbounded_channel();
        let committer = Committer {
            connection: Some(connection),
            options,
            dialect,
            clock,
            mend_setback,
        };
        tokio::spawn(committer.run(receiver));
        Self { messages }
    }

    /// Runs `operation` in a transaction. The future ends once that is on disk, and dropping it cancels nothing.
    ///
    /// The operation may be run again after a rollback. If it refuses, with `Refused` or `Raced`, it must do so before
    /// it has changed anything, because the transaction is still committed for the writes that share it.
    pub fn write<D: Send + Sync + 'static, T: Send + 'static>(
        &self,
        data: D,
        operation: Operation<D, T>,
    ) -> impl Future<Output = Result<T>> + use<D, T> {
        let (reply, answer) = oneshot::channel();
        let write = PendingWrite {
            data,
            operation,
            outcome: None,
            reply,
        };
        // If the task has ended, the write is dropped with its `reply`, which the future reports.
        self.messages.send(Message::Write(Box::new(write))).ok();
        async {
            let shutting_down = |_| Failure::Store("the service is shutting down".into());
            answer.await.map_err(shutting_down)?
        }
    }

    /// Waits for the writes that were already asked for, then closes the connection.
    pub async fn close(&self) {
        if self.messages.send(Message::Close).is_ok() {
            self.messages.closed().await;
        }
    }
}

/// A [`PendingWrite`] of any types, so that different writes can share a batch.
trait Write: Send {
    /// Fails only if the transaction cannot go on. A refusal is kept for `answer`.
    fn apply<'a>(&'a mut self, tx: &'a mut Transaction) -> BoxFuture<'a, Result<()>>;

    /// Tells the caller how it went, given how its transaction ended.
    fn answer(self: Box<Self>, committed: Result<()>);
}

struct PendingWrite<D, T> {
    data: D,
    operation: Operation<D, T>,
    /// What the operation gave. The caller learns it only after the commit.
    outcome: Option<Result<T>>,
    reply: oneshot::Sender<Result<T>>,
}

impl<D: Send + Sync, T: Send> Write for PendingWrite<D, T> {
    fn apply<'a>(&'a mut self, tx: &'a mut Transaction) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let running = AssertUnwindSafe((self.operation)(tx, &self.data));
            let Ok(outcome) = running.catch_unwind().await else {
                return Err(Failure::Internal("a write panicked".into()));
            };
            match outcome {
                Err(failure @ (Failure::Store(_) | Failure::Internal(_))) => Err(failure),
                Ok(_) | Err(Failure::Refused(_) | Failure::Raced) => {
                    self.outcome = Some(outcome);
                    Ok(())
                }
            }
        })
    }

    fn answer(self: Box<Self>, committed: Result<()>) {
        let answer = match committed {
            Ok(()) => self.outcome.expect("a committed write was applied"),
            Err(failure) => Err(failure),
        };
        // The caller may have stopped waiting.
        self.reply.send(answer).ok();
    }
}

type Batch = Vec<Box<dyn Write>>;

/// The task that owns the writing connection.
struct Committer {
    /// It is dropped after any failure, which rolls back whatever state its transaction was left in.
    connection: Option<AnyConnection>,
    options: AnyConnectOptions,
    dialect: &'static Dialect,
    clock: Clock,
    /// It runs first in a transaction that finds that the time has gone back.
    mend_setback: Operation<Setback, ()>,
}

impl Committer {
    async fn run(mut self, mut receiver: mpsc::UnboundedReceiver<Message>) {
        let mut messages = Vec::new();
        let mut closing = false;
        while !closing
            && receiver
                .recv_many(&mut messages, WRITES_PER_TRANSACTION)
                .await
                > 0
        {
            let mut batch = Batch::new();
            for message in messages.drain(..) {
                match message {
                    Message::Write(write) => batch.push(write),
                    Message::Close => closing = true,
                }
            }
            if !batch.is_empty() {
                self.write(batch).await;
            }
        }
        if let Some(connection) = self.connection {
            connection.close().await.ok();
        }
    }

    /// Commits the batch, and answers each of its writes.
    async fn write(&mut self, batch: Batch) {
        let mut batches = vec![batch];
        while let Some(mut batch) = batches.pop() {
            let committed = match self.begin().await {
                Err(failure) => Err(failure),
                Ok(mut tx) => match apply_all(&mut tx, &mut batch, self.mend_setback).await {
                    Ok(()) => self.commit(tx).await,
                    // One write's fault must not fail the others, so each is tried again alone, in the same order.
                    Err(_) if batch.len() > 1 => {
                        batches.extend(batch.into_iter().rev().map(|write| vec![write]));
                        continue;
                    }
                    Err(failure) => Err(failure),
                },
            };
            for write in batch {
                write.answer(committed.clone());
            }
        }
    }

    async fn begin(&mut self) -> Result<Transaction> {
        loop {
            let may_be_stale = self.connection.is_some() && self.dialect.drops_connections;
            let mut connection = match self.connection.take() {
                Some(connection) => connection,
                None => self.dialect.connect(&self.options).await?,
            };
            let begin = sqlx::raw_sql(self.dialect.begin_write);
            let header = match begin.fetch_all(&mut connection).await {
                Err(_) if may_be_stale => continue,
                rows => rows?.pop().ok_or(sqlx::Error::RowNotFound)?,
            };
            // A newer release may have migrated the store since this process opened it.
            schema::refuse_newer(header.try_get("format")?)?;
            return Ok(Transaction::new(
                connection,
                header.try_get("clock")?,
                Moment(header.try_get("written_at")?),
            ));
        }
    }

    async fn commit(&mut self, mut tx: Transaction) -> Result<()> {
        let clock = tx.clock;
        let time = tx.written_at.0;
        let sql = format!(
            "UPDATE store SET clock = {clock}, written_at = {time} WHERE clock < {clock} OR written_at <> {time}; COMMIT"
        );
        sqlx::raw_sql(AssertSqlSafe(sql))
            .execute(&mut tx.connection)
            .await?;
        self.connection = Some(tx.connection);
        advance_clock(&self.clock, clock);
        Ok(())
    }
}

async fn apply_all(
    tx: &mut Transaction,
    batch: &mut Batch,
    mend_setback: Operation<Setback, ()>,
) -> Result<()> {
    let now = Moment::now();
    if let Some(setback) = Setback::since(tx.written_at, now) {
        mend_setback(tx, &setback).await?;
    }
    tx.written_at = next_written_at(tx.written_at, now);
    for write in batch {
        write.apply(tx).await?;
    }
    tx.flush().await
}
