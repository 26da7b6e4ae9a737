//! The random histories of [`crate::promise`], while faults strike.

use std::{
    cell::RefCell,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    time::Duration,
};

use fastrand::Rng;
use serde_json::Value;

use super::storm::{Clients, Cluster, setting};
use crate::promise::{Inbox, OPERATIONS, Patient, tally};

#[test]
fn the_promise_holds_through_faults() {
    let mut cluster = Cluster::start();
    let inbox = Inbox::subscribe(&cluster.nodes[0], Duration::from_mins(5));
    let (begun, ended, outcomes) = (AtomicU64::new(0), AtomicU64::new(0), Mutex::new(Vec::new()));
    let first_seed = setting("CHAOS_SEED", 1) * 1_000_000;
    let work = |clients: &Clients, _, random: &mut Rng| {
        let random = RefCell::new(random);
        let send = |method: &str, path: &str, body: &Value| {
            let reply = clients.insist(&mut random.borrow_mut(), method, path, body);
            if reply.status == 204 { Value::Null } else { reply.ok() }
        };
        let mut patient =
            Patient::enrol(&send, &inbox, first_seed + begun.fetch_add(1, SeqCst), true);
        (0..OPERATIONS).for_each(|_| patient.act());
        let finished = patient.finish();
        outcomes.lock().unwrap().extend(finished);
        ended.fetch_add(1, SeqCst);
    };
    let is_enough = || ended.load(SeqCst) * OPERATIONS >= setting("CHAOS_OPERATIONS", 0);
    let storm = cluster.storm(setting("CHAOS_USERS", 6).try_into().unwrap(), work, is_enough);
    let (operations, outcomes) = (ended.into_inner() * OPERATIONS, outcomes.into_inner().unwrap());
    println!("{operations} operations, {:?}, {storm}", tally(outcomes));
}
