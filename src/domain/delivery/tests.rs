//! Passages, what is found in them and what is decided, with no server.

use std::sync::Arc;

use serde_json::json;

use super::{
    allowance::{Allowance, Allowances},
    backlog::{Backlogs, MAX_BACKLOG},
    decide::{Decision, Rest, decide},
    found::Found,
    listing::Part,
    log::Reason,
    new_row::NewDelivery,
    occurrence::{MAX_LISTED, Occurrence},
    passage::Watermark,
    webhook::WebhookInput,
};
use crate::domain::{
    AllowedHosts, Budget, Endpoint, Entry, Instant, Offset, Passage, Passing,
    clock::{memory::ZoneMemory, now::StoredTime},
    to_json,
};

fn second(seconds: i64) -> Instant {
    Instant::clamped(1_803_859_200_000 + seconds * 1000)
}

/// A clock that was set to read second 100 at second 0.
fn clock(rate: f64, expires_at: Option<Instant>) -> StoredTime {
    let (rate, user) = (serde_json::from_value(rate.into()).unwrap(), "u".parse().unwrap());
    let offset = Offset { rate, expires_at, ..Offset::real_time(user) };
    let offset = offset.set_to(second(100), second(0)).unwrap();
    StoredTime { settings: None, memory: ZoneMemory::default(), offset }
}

fn webhook(id: i64, stored_at: Instant) -> Arc<Endpoint> {
    webhook_of(json!({"url": "http://app/"}), id, stored_at)
}

fn webhook_of(input: serde_json::Value, id: i64, stored_at: Instant) -> Arc<Endpoint> {
    let input: WebhookInput = serde_json::from_value(input).unwrap();
    let hosts = AllowedHosts::new(&["app".into()]).unwrap();
    let (webhook, private) = input.apply("w".parse().unwrap(), None, &hosts, 1, stored_at).unwrap();
    Arc::new(Endpoint { id, url: webhook.url.parse().unwrap(), webhook, private })
}

fn running(clock: &StoredTime, from: Instant, to: Instant) -> Passage {
    going_on(clock, &Watermark::new(from, 7, None), to)
}

fn going_on(clock: &StoredTime, watermark: &Watermark, to: Instant) -> Passage {
    Passage::of_running(clock, Some(watermark), vec![webhook(1, second(0))], to, 8)
}

fn room(rows: usize) -> Allowance {
    Allowance { rows, ..Allowances::TURN.user }
}

/// Entries at these seconds, each perhaps with the second at which its window ends.
fn found(passage: &Passage, rows: usize, at: impl Iterator<Item = (i64, Option<i64>)>) -> Found {
    let (mut found, ref_type) = (Found::new(passage, room(rows)), "t".parse().unwrap());
    for (at, end) in at {
        let entry = Entry::new("e".parse().unwrap(), second(at));
        let plain = || Occurrence::of_entry(&ref_type, &entry);
        found.add(&ref_type, entry.position(), || Occurrence {
            window_end: end.map(second),
            ..plain()
        });
    }
    found
}

fn at_seconds(passage: &Passage, rows: usize, at: impl IntoIterator<Item = i64>) -> Found {
    found(passage, rows, at.into_iter().map(|at| (at, None)))
}

/// The second of each of a webhook's rows, and why it is skipped.
fn rows(decision: &Decision, webhook_id: i64) -> Vec<(i64, Option<Reason>)> {
    let row = |it: &NewDelivery| {
        ((it.subject.at.ms() - second(0).ms()) / 1000, it.skipped.as_ref().map(|it| it.reason))
    };
    decision.deliveries.iter().filter(|it| it.webhook_id == webhook_id).map(row).collect()
}

#[test]
fn an_expiry_ends_a_passage_and_going_back_changes_the_epoch() {
    let clock = clock(10.0, Some(second(5)));
    let early = running(&clock, second(0), second(1));
    assert_eq!(early.span, second(100).ms() + 1..second(110).ms() + 1);
    assert_eq!(early.watermark(Some(second(130))).wake, Some(second(3)));
    assert_eq!(early.watermark(Some(second(900))).wake, Some(second(5)));

    let last = running(&clock, second(1), second(9));
    let Watermark { collected, epoch, .. } = last.watermark(None);
    assert_eq!((last.span.end, collected, epoch), (second(150).ms() - 9, second(5), -8));
    let after = running(&clock, collected, second(9));
    assert_eq!(after.span, second(5).ms() + 1..second(9).ms() + 1);
}

#[test]
fn a_running_clock_sends_what_it_reached_while_the_webhook_was_there() {
    let passage = running(&clock(1.0, None), second(0), second(10));
    let passage = Passage { endpoints: vec![webhook(1, second(5))], ..passage };
    let mut found = at_seconds(&passage, 10, [110, 102, 106]);
    found.note_next(second(130));
    let decision = decide(&passage, found, Backlogs::new(), Rest::NextTurn);
    assert_eq!(rows(&decision, 1), [(106, None), (110, None)]);
    assert_eq!(decision.deliveries[0].reached, second(6));
    assert_eq!(decision.watermark, Watermark::new(second(10), 7, Some(second(30))));
}

#[test]
fn a_write_passes_by_its_kind_and_going_back_gives_new_ids() {
    let before = running(&clock(0.0, None), second(0), second(0));
    let write = |passing, reading| {
        let offset = before.time.offset.clone().set_to(second(reading), second(0)).unwrap();
        Passage::of_write(&before, passing, before.time.with_clock(offset), 8)
    };
    assert_eq!(write(Passing::Advance, 150).span, second(100).ms() + 1..second(150).ms() + 1);
    assert!(write(Passing::Jump, 150).span.is_empty());
    assert_eq!([150, 50].map(|to| write(Passing::Advance, to).epoch), [7, 8]);

    let decided = |passing| {
        let (passage, at) =
            (write(passing, 100), [(10, Some(100)), (20, Some(101)), (39, None), (40, None)]);
        rows(
            &decide(&passage, found(&passage, 10, at.into_iter()), Backlogs::new(), Rest::Skipped),
            1,
        )
    };
    let (closed, passed) = (Some(Reason::Closed), Some(Reason::Passed));
    assert_eq!(decided(Passing::Edit), [(10, closed), (20, None), (39, passed), (40, None)]);
    assert_eq!(decided(Passing::Advance), [(10, closed), (20, None), (39, None), (40, None)]);
}

#[test]
fn one_row_stands_for_what_a_full_backlog_drops_and_other_webhooks_get_all() {
    let mut passage = running(&clock(10.0, None), second(0), second(1));
    let decided = |passage: &Passage| {
        let backlogs = Backlogs::from([(1, MAX_BACKLOG - 2), (2, 0)]);
        decide(passage, at_seconds(passage, 100, 101..=110), backlogs, Rest::NextTurn)
    };
    let alone = decided(&passage);
    assert_eq!(rows(&alone, 1), [(101, None), (102, None), (103, Some(Reason::BacklogFull))]);
    assert_eq!(alone.deliveries[2].skipped.as_ref().unwrap().count, 8);
    assert_eq!(alone.watermark.turn, Some(second(2)));

    passage.endpoints.push(webhook(2, second(0)));
    let both = decided(&passage);
    assert_eq!(rows(&both, 1), rows(&alone, 1));
    assert_eq!(rows(&both, 2), (101..=110).map(|at| (at, None)).collect::<Vec<_>>());
    assert_eq!(both.watermark.turn, Some(second(1)));
}

#[test]
fn the_rest_gets_a_row_in_a_write_or_once_the_clock_has_outrun_the_collector() {
    let clock = clock(1.0, None);
    let decided = |passage: &Passage, rest| {
        decide(passage, at_seconds(passage, 2, 102..=110), Backlogs::new(), rest)
    };
    let (sent, rest) = (vec![(102, None), (103, None)], (104, Some(Reason::BacklogFull)));
    let passage = running(&clock, second(0), second(90));
    let write = decided(&passage, Rest::Skipped);
    assert_eq!(rows(&write, 1), [&sent[..], &[rest]].concat());
    assert_eq!((write.watermark.collected, write.watermark.place), (second(90), None));

    let turn = decided(&passage, Rest::NextTurn);
    assert_eq!(rows(&turn, 1), sent);
    let mut behind = turn.watermark;
    behind.place.as_mut().unwrap().count = MAX_LISTED;
    assert_eq!(rows(&decided(&going_on(&clock, &behind, second(50)), Rest::NextTurn), 1), sent);
    assert_eq!(rows(&decided(&going_on(&clock, &behind, second(90)), Rest::NextTurn), 1)[2], rest);
}

#[test]
fn what_a_write_has_too_few_steps_for_gets_one_row_unless_nothing_was_due() {
    let decided = |wake| {
        let watermark = Watermark::new(second(0), 7, Some(second(wake)));
        let passage = going_on(&clock(1.0, None), &watermark, second(10));
        let mut found = Found::new(&passage, room(10));
        found.unfinished.extend(["a", "b", "c"].map(|name| name.parse().unwrap()));
        decide(&passage, found, Backlogs::new(), Rest::Skipped)
    };
    assert_eq!(rows(&decided(10), 1), [(100, Some(Reason::Unlistable))]);
    assert_eq!(rows(&decided(11), 1), []);
    let Watermark { wake, turn, .. } = decided(11).watermark;
    assert_eq!((wake, turn), (Some(second(10).plus_ms(1)), Some(second(10))));
}

/// However the turns fall, even within one instant, they give what one look with room for all gives.
#[test]
fn turns_of_any_size_add_up_to_the_whole_passage() {
    let mut random = fastrand::Rng::with_seed(23);
    for rate in [0.3, 1.0, 7.0, 86_400.0].repeat(5) {
        let clock = clock(rate, None);
        let end = clock.offset.reaches(second(700), second(0)).unwrap();
        let mut entries = |rule: Option<&str>| {
            let at = |random: &mut fastrand::Rng| second(60 * random.i64(1..15));
            let mut all: Vec<_> =
                (0..6).map(|n| (at(&mut random), format!("{}{n}", rule.is_some()))).collect();
            all.sort();
            let entry = |(at, id): (Instant, String)| Entry {
                rrule: rule.map(|it| it.parse().unwrap()),
                ..Entry::new(id.parse().unwrap(), at)
            };
            all.into_iter().map(|it| to_json(&entry(it))).collect::<Vec<_>>()
        };
        let timelines = ["b", "a", "c"]
            .map(|name| (name, entries(None), entries(Some("FREQ=MINUTELY;COUNT=7"))));
        let collect = |mut rows: Box<dyn FnMut() -> usize>| {
            let (mut watermark, mut ids) = (Watermark::new(second(0), 7, None), Vec::new());
            loop {
                let passage = going_on(&clock, &watermark, end);
                let mut found = Found::new(&passage, room(rows()));
                for (name, entries, series) in timelines.clone() {
                    let (ref_type, end) = (name.parse().unwrap(), passage.span.end);
                    let range = passage.onwards_in(&ref_type);
                    let part = Part { ref_type, range, end, entries, series, schedule: None };
                    part.add_to(&mut found, Budget::default()).unwrap();
                }
                let next = found.next;
                let decision = decide(&passage, found, Backlogs::new(), Rest::NextTurn);
                ids.extend(decision.deliveries.into_iter().map(|it| it.id));
                watermark = decision.watermark;
                if watermark.place.is_none() {
                    return (ids, next);
                }
            }
        };
        let (whole, mut sizes) = (collect(Box::new(|| 1000)), random.fork());
        assert!(whole.0.len() > 30 && whole.1 == Some(second(720)));
        assert_eq!(collect(Box::new(move || sizes.usize(..9))), whole, "at the rate {rate}");
    }
}

#[test]
fn a_timeline_is_listed_only_from_when_a_webhook_was_for_it() {
    let narrow = webhook_of(json!({"url": "http://app/", "timelines": ["a"]}), 1, second(0));
    let endpoints = vec![narrow, webhook(2, second(50))];
    let passage = Passage::of_running(&clock(1.0, None), None, endpoints, second(60), 1);
    let first = |name: &str| passage.onwards_in(&name.parse().unwrap()).span.start;
    assert_eq!([first("a"), first("b")], [second(100).ms() + 1, second(150).ms()]);
}
