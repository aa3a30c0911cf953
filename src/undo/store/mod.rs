//! The SQLite database that holds all that undo keeps, for every project of this user.

pub mod contents;
pub mod entries;
pub mod evict;
pub mod markers;
pub mod projects;
pub mod running;
pub mod steps;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rusqlite::{Connection, OptionalExtension, Params, Row, Transaction, TransactionBehavior};

use crate::os::home;

const FORMAT: i64 = 1;
const FILE_NAME: &str = "store.db";
const PAGE_SIZE: u64 = 4096;

/// The size at which the write-ahead log is folded into the database. A short-lived process reads
/// the whole log when it starts.
const LOG_SIZE: u64 = 1 << 20;

/// The part of the limit that is left to that log, which one transaction can take past its size.
const LOG_RESERVE: u64 = 128 << 20;

/// How long a transaction waits for that of another process.
const LOCK_WAIT: Duration = Duration::from_millis(1500);

/// A disk is nearly full with less than this free, or less than a twentieth of its size.
const DISK_RESERVE: u64 = 1 << 30;

pub struct Store {
    connection: Connection,
    inode: u64,
    /// The most bytes that the database may take.
    limit: u64,
}

pub fn folder() -> PathBuf {
    home::data().join("undo")
}

pub fn exists() -> bool {
    folder().join(FILE_NAME).exists()
}

/// Deletes the store without opening it, so that a broken one can go too.
pub fn delete() -> io::Result<()> {
    match fs::remove_dir_all(folder()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

/// How many bytes can be written before the store's disk is nearly full.
pub fn disk_room() -> u64 {
    let Ok(disk) = rustix::fs::statvfs(folder()) else { return 0 };
    let reserve = DISK_RESERVE.min(disk.f_blocks.saturating_mul(disk.f_frsize) / 20);
    disk.f_bavail.saturating_mul(disk.f_frsize).saturating_sub(reserve)
}

/// The current time in microseconds, which is the store's unit.
pub fn now() -> i64 {
    chrono::Utc::now().timestamp_micros()
}

/// A path as a parameter of a statement.
pub fn blob(path: &(impl AsRef<OsStr> + ?Sized)) -> &[u8] {
    path.as_ref().as_bytes()
}

pub fn path_in(row: &Row, column: usize) -> rusqlite::Result<PathBuf> {
    Ok(OsStr::from_bytes(row.get_ref(column)?.as_blob()?).into())
}

impl Store {
    /// Opens the store, or makes it. With its log, it will stay within `limit` bytes.
    pub fn open(limit: u64) -> Result<Self> {
        let (folder, path) = (folder(), folder().join(FILE_NAME));
        home::create_private(&folder)?;
        // SQLite doesn't wait for another process that is switching a new database to WAL.
        let lock = File::open(&folder)?;
        lock.lock()?;
        if !path.exists() {
            File::options().write(true).create_new(true).mode(0o600).open(&path)?;
        }
        let mut connection = Connection::open(&path)?;
        // SQLite's own handler sleeps for longer and longer, and would miss a short gap.
        let mut began = Instant::now();
        connection.busy_handler(Some(move |tries| {
            if tries == 0 {
                began = Instant::now();
            }
            std::thread::sleep(Duration::from_millis(1));
            began.elapsed() < LOCK_WAIT
        }))?;
        connection.set_prepared_statement_cache_capacity(64);
        let format: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(format <= FORMAT, "it has format {format}, which takes a newer forge-bash");
        if format == 0 {
            connection.execute_batch(&format!(
                "PRAGMA synchronous = OFF; PRAGMA page_size = {PAGE_SIZE};
                 PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
                 BEGIN; {} PRAGMA user_version = {FORMAT}; COMMIT;",
                include_str!("schema.sql")
            ))?;
        }
        let log_size = LOG_SIZE.min(limit / 16);
        let limit = limit - LOG_RESERVE.min(limit / 4);
        connection.execute_batch(&format!(
            "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;
             PRAGMA journal_size_limit = {log_size}; PRAGMA wal_autocheckpoint = {};
             PRAGMA max_page_count = {};",
            log_size / PAGE_SIZE,
            (limit / PAGE_SIZE).min(i32::MAX as u64),
        ))?;
        Ok(Self { connection, inode: fs::metadata(&path)?.ino(), limit })
    }

    /// Whether another process has deleted the store since this one opened it.
    pub fn is_deleted(&self) -> bool {
        !fs::metadata(folder().join(FILE_NAME)).is_ok_and(|file| file.ino() == self.inode)
    }

    /// Does `work` in one transaction, during which no other process writes or looks. Inside
    /// another, it is part of that one.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let outcome = work()?;
        transaction.commit()?;
        Ok(outcome)
    }

    /// Does `work` on one version of the store, while other processes go on writing.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.run("BEGIN", [])?;
        let outcome = work();
        self.run("COMMIT", [])?;
        outcome
    }

    /// The bytes that the database's rows take.
    fn used(&self) -> Result<u64> {
        let count = |pragma| self.row(pragma, [], |row| row.get::<_, u32>(0));
        let (all, free) = (count("PRAGMA page_count")?, count("PRAGMA freelist_count")?);
        Ok(u64::from(all.unwrap_or(0).saturating_sub(free.unwrap_or(0))) * PAGE_SIZE)
    }

    /// Returns the number of rows that changed.
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement.query_map(params, read)?.collect::<Result<_, _>>()?)
    }
}
