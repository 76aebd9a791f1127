//! The job service over HTTP, with durable commits: a long queue, and every route on a small job and on large ones.
//! It runs on PostgreSQL too if `SIGNOFF_TEST_POSTGRES` names a server. `SIGNOFF_BENCH_JOBS` shortens the queue.

mod figures;
mod queue;
mod routes;
mod samples;
mod server;

use self::figures::print_table;
use self::samples::{MANY_FILES, ONE_LARGE_FILE, SMALL};
use self::server::on_new_store;

pub fn run() {
    let jobs = match std::env::var("SIGNOFF_BENCH_JOBS") {
        Ok(jobs) => jobs.parse::<usize>().unwrap().max(queue::SHORT_QUEUE),
        Err(_) => 100_000,
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    runtime.block_on(measure(jobs));
}

async fn measure(jobs: usize) {
    let mut stores = vec![("SQLite", None)];
    if let Ok(url) = std::env::var("SIGNOFF_TEST_POSTGRES") {
        stores.push(("PostgreSQL", Some(url)));
    }
    let mut queues = Vec::new();
    for (store, postgres) in &stores {
        let postgres = postgres.as_deref();
        let long = on_new_store(postgres, async |server| queue::measure(&server, jobs).await).await;
        queues.push((*store, long.queue));

        let routes = async |size, runs| {
            on_new_store(postgres, async |server| {
                routes::measure(&server, size, runs).await
            })
            .await
        };
        let in_long_queue = format!("1 KB, with {jobs} waiting");
        let columns = [
            ("1 KB, 3 findings", routes(SMALL, 21).await),
            (in_long_queue.as_str(), long.routes),
            (
                "30 MB in one file, 100 findings",
                routes(ONE_LARGE_FILE, 3).await,
            ),
            ("5,000 files, 50,000 findings", routes(MANY_FILES, 3).await),
        ];
        println!("Each route about one job, on {store} (p50):\n");
        print_table(&columns);
    }
    print_table(&queues);
}
