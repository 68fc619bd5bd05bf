//! What a script can use besides the device: its project, its parameters and its accounts.

use super::Caller;
use crate::base::{Error, Result, lock};
use crate::project::Project;
use crate::project::rows::{self, Row};
use crate::session::Recorder;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

pub struct Environment {
    pub project: Project,
    /// From the command line. They win over those of `tapline.toml`.
    pub params: BTreeMap<String, String>,
    pub recorder: Recorder,
    pub caller: Caller,
    pub updates_baselines: bool,
    pub(super) bounds: crate::pilot::Bounds,
    accounts: Accounts,
    leases: RefCell<BTreeMap<String, (usize, Row)>>,
}

/// Which rows of each pool are in use. Clones share that.
#[derive(Clone)]
pub struct Accounts {
    /// This shard's number from 0, and how many there are. Each has its own rows.
    shard: (usize, usize),
    in_use: Arc<(Mutex<BTreeSet<Lease>>, Condvar)>,
}

/// A pool's file, and a row of it.
type Lease = (String, usize);

impl Accounts {
    pub fn for_shard(index: usize, count: usize) -> Self {
        Self { shard: (index, count), in_use: Arc::default() }
    }
}

impl Default for Accounts {
    fn default() -> Self {
        Self::for_shard(0, 1)
    }
}

impl Environment {
    pub fn new(
        project: Project,
        params: BTreeMap<String, String>,
        recorder: Recorder,
        accounts: Accounts,
        caller: Caller,
    ) -> Self {
        Self {
            project,
            params,
            recorder,
            caller,
            updates_baselines: false,
            bounds: Default::default(),
            accounts,
            leases: RefCell::default(),
        }
    }

    /// The app that an action means: the one it names, or else the project's.
    pub fn app(&self, named: Option<String>) -> Result<String> {
        named.or_else(|| self.project.config.app.clone()).ok_or_else(|| {
            Error::usage("No app is named")
                .hint("Give its package, as in \"com.example.shop\", or put app = \"…\" in tapline.toml.")
        })
    }

    pub fn file(&self, name: &str) -> Result<PathBuf> {
        self.caller.file(&self.project, name)
    }

    pub fn new_file(&self, name: &str, endings: &[&str]) -> Result<PathBuf> {
        self.caller.new_file(&self.project, name, endings)
    }

    /// Masks the secret from now on.
    pub fn secret(&self, name: &str) -> Result<String> {
        let secret = self.caller.secret(&self.project, name)?;
        self.recorder.masker().name(&secret, name);
        self.recorder.add_secret(&secret);
        Ok(secret)
    }

    /// A row of the pool that no other running script has, waiting for one if need be.
    pub(super) fn lease(&self, pool: &str) -> Result<Row> {
        if let Some((_, row)) = self.leases.borrow().get(pool) {
            return Ok(row.clone());
        }
        let file = self.project.config.accounts.get(pool).map_or(pool, String::as_str);
        let mut all = rows::load(&self.file(file)?, file)?;
        let (index, shards) = self.accounts.shard;
        if index >= all.len() {
            return Err(Error::usage(format!("{file} has fewer accounts than the {shards} shards"))
                .hint("Give it at least one row for each shard."));
        }
        let (in_use, freed) = &*self.accounts.in_use;
        let mut taken = lock(in_use);
        let number = loop {
            if let Some(free) =
                (index..all.len()).step_by(shards).find(|number| taken.insert((file.to_owned(), *number)))
            {
                break free;
            }
            self.bounds.check()?;
            taken = freed.wait_timeout(taken, Duration::from_millis(100)).unwrap_or_else(PoisonError::into_inner).0;
        };
        let row = all.swap_remove(number);
        self.leases.borrow_mut().insert(pool.to_owned(), (number, row.clone()));
        Ok(row)
    }
}

impl Drop for Environment {
    fn drop(&mut self) {
        let (in_use, freed) = &*self.accounts.in_use;
        for (pool, (number, _)) in self.leases.take() {
            lock(in_use).remove(&(self.project.config.accounts.get(&pool).cloned().unwrap_or(pool), number));
        }
        freed.notify_all();
    }
}
