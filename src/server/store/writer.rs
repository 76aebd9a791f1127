//! The one way to write. Writers take turns, across processes too, so a write may check and then change with nothing
//! in between. Writes that queue up while one is committed share the next commit, and its wait for the disk.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use sqlx::any::AnyConnectOptions;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};
use tokio::sync::{mpsc, oneshot, watch};

use super::location::Dialect;
use super::{Store, advance, now, schema};
use crate::server::{Failure, Result};

const BATCH: usize = 32;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Text(String),
    Number(i64),
    Bytes(bytes::Bytes),
}

/// An `INSERT` with `{}` where its rows go.
type Insert = &'static str;

pub struct Tx {
    pub connection: AnyConnection,
    clock: i64,
    rows: BTreeMap<Insert, Vec<Vec<Value>>>,
    sums: BTreeMap<(Insert, Vec<Value>), i64>,
}

impl Tx {
    /// A number above all that were committed before. It follows the time, so that the gap between two tells nobody
    /// how much was withheld from them, and a restored backup does not use one again.
    pub fn tick(&mut self) -> i64 {
        self.clock = now().max(self.clock + 1);
        self.clock
    }

    /// Adds a row at the commit, in one statement with its like. No write in this batch can read it.
    pub fn append(&mut self, insert: Insert, row: Vec<Value>) {
        self.rows.entry(insert).or_default().push(row);
    }

    /// The same for a counter: its row is `key`, then the sum of the amounts.
    pub fn count(&mut self, upsert: Insert, key: Vec<Value>, amount: i64) {
        *self.sums.entry((upsert, key)).or_default() += amount;
    }

    async fn flush(&mut self) -> Result<()> {
        for ((upsert, mut row), sum) in std::mem::take(&mut self.sums) {
            row.push(Value::Number(sum));
            self.append(upsert, row);
        }
        for (insert, rows) in std::mem::take(&mut self.rows) {
            // Few rows a statement, so that few statements are prepared.
            for rows in rows.chunks(12) {
                let width = rows[0].len();
                let values: Vec<_> = (0..rows.len())
                    .map(|row| format!("({})", placeholders(row * width, width)))
                    .collect();
                let query = sqlx::query(AssertSqlSafe(insert.replace("{}", &values.join(","))));
                let query = rows
                    .iter()
                    .flatten()
                    .fold(query, |query, value| match value {
                        Value::Text(text) => query.bind(text),
                        Value::Number(number) => query.bind(number),
                        Value::Bytes(bytes) => query.bind(&bytes[..]),
                    });
                query.execute(&mut self.connection).await?;
            }
        }
        Ok(())
    }
}

/// `$3,$4,$5` for the three after the second.
pub(super) fn placeholders(after: usize, count: usize) -> String {
    (after + 1..=after + count)
        .map(|number| format!("${number}"))
        .collect::<Vec<_>>()
        .join(",")
}

impl Store {
    /// Runs `apply` in a transaction, and returns once that is on disk. It may be run again after a rollback.
    /// It must refuse (`Refused` or `Raced`) before it changes anything, since others share the transaction.
    pub fn write<D: Send + Sync + 'static, T: Send + 'static>(
        &self,
        data: D,
        apply: Apply<D, T>,
    ) -> impl Future<Output = Result<T>> + use<D, T> {
        let (reply, answer) = oneshot::channel();
        self.writes
            .send(Message::Write(Box::new(Pending {
                data,
                apply,
                outcome: None,
                reply,
            })))
            .ok();
        async {
            answer
                .await
                .map_err(|_| Failure::Store("the service is shutting down".into()))?
        }
    }
}

type Apply<D, T> = for<'a> fn(&'a mut Tx, &'a D) -> BoxFuture<'a, Result<T>>;

struct Pending<D, T> {
    data: D,
    apply: Apply<D, T>,
    outcome: Option<Result<T>>,
    reply: oneshot::Sender<Result<T>>,
}

pub(super) trait Write: Send {
    /// Fails only if the transaction cannot go on.
    fn apply<'a>(&'a mut self, tx: &'a mut Tx) -> BoxFuture<'a, Result<()>>;
    fn answer(self: Box<Self>, committed: Result<()>);
}

impl<D: Send + Sync, T: Send> Write for Pending<D, T> {
    fn apply<'a>(&'a mut self, tx: &'a mut Tx) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let outcome = AssertUnwindSafe((self.apply)(tx, &self.data))
                .catch_unwind()
                .await;
            match outcome.unwrap_or_else(|_| Err(Failure::Internal("a write panicked".into()))) {
                Err(failure @ (Failure::Store(_) | Failure::Internal(_))) => return Err(failure),
                outcome => self.outcome = Some(outcome),
            }
            Ok(())
        })
    }

    fn answer(self: Box<Self>, committed: Result<()>) {
        let Self { outcome, reply, .. } = *self;
        reply
            .send(committed.and_then(|()| outcome.expect("a committed write was applied")))
            .ok();
    }
}

pub(super) enum Message {
    Write(Box<dyn Write>),
    Close,
}

struct Writer {
    /// Dropped after any failure, which rolls back whatever state the transaction was left in.
    connection: Option<AnyConnection>,
    options: AnyConnectOptions,
    dialect: &'static Dialect,
    clock: watch::Sender<i64>,
}

pub(super) fn spawn(
    connection: AnyConnection,
    options: AnyConnectOptions,
    dialect: &'static Dialect,
    clock: watch::Sender<i64>,
) -> mpsc::UnboundedSender<Message> {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let mut writer = Writer {
        connection: Some(connection),
        options,
        dialect,
        clock,
    };
    tokio::spawn(async move {
        let (mut messages, mut open) = (Vec::new(), true);
        while open && receiver.recv_many(&mut messages, BATCH).await > 0 {
            let mut batch = Vec::new();
            for message in messages.drain(..) {
                match message {
                    Message::Write(write) => batch.push(write),
                    Message::Close => open = false,
                }
            }
            if !batch.is_empty() {
                writer.write(batch).await;
            }
        }
        if let Some(connection) = writer.connection {
            connection.close().await.ok();
        }
    });
    sender
}

impl Writer {
    async fn write(&mut self, batch: Vec<Box<dyn Write>>) {
        let mut batches = vec![batch];
        while let Some(mut batch) = batches.pop() {
            let committed = match self.begin().await {
                Err(failure) => Err(failure),
                Ok(mut tx) => match apply(&mut tx, &mut batch).await {
                    Ok(()) => self.commit(tx).await,
                    // One write's fault must not fail the others.
                    Err(_) if batch.len() > 1 => {
                        batches.extend(batch.into_iter().rev().map(|write| vec![write]));
                        continue;
                    }
                    Err(failure) => Err(failure),
                },
            };
            batch
                .into_iter()
                .for_each(|write| write.answer(committed.clone()));
        }
    }

    async fn begin(&mut self) -> Result<Tx> {
        loop {
            let (mut connection, may_be_stale) = match self.connection.take() {
                Some(connection) => (connection, self.dialect.drops_connections),
                None => (self.dialect.connect(&self.options).await?, false),
            };
            let row = match sqlx::raw_sql(self.dialect.begin_write)
                .fetch_all(&mut connection)
                .await
            {
                Err(_) if may_be_stale => continue,
                rows => rows?.pop().ok_or(sqlx::Error::RowNotFound)?,
            };
            schema::refuse_newer(row.try_get(0)?)?;
            return Ok(Tx {
                connection,
                clock: row.try_get(1)?,
                rows: BTreeMap::new(),
                sums: BTreeMap::new(),
            });
        }
    }

    async fn commit(
        &mut self,
        Tx {
            mut connection,
            clock,
            ..
        }: Tx,
    ) -> Result<()> {
        let commit = format!("UPDATE store SET clock = {clock} WHERE clock < {clock}; COMMIT");
        sqlx::raw_sql(AssertSqlSafe(commit))
            .execute(&mut connection)
            .await?;
        self.connection = Some(connection);
        advance(&self.clock, clock);
        Ok(())
    }
}

async fn apply(tx: &mut Tx, batch: &mut [Box<dyn Write>]) -> Result<()> {
    for write in batch {
        write.apply(tx).await?;
    }
    tx.flush().await
}
