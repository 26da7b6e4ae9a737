//! Before a change, finds out what the user's deliveries from 0.2 are about, so that they count like any other.
//! 0.2 made an item's id from its instant, which the change may be about to move.

use std::collections::{HashMap, hash_map::Entry};

use crate::{
    domain::{
        EntryId, Passage, Position, RefType,
        delivery::{
            message::{MessageSubject, Recipient},
            occurrence::Subject,
        },
        timeline::schedule::Schedule,
    },
    error::Result,
    store::{
        Connection, Store,
        delivery::{
            contents::{self, Parts},
            older_rows::{self, Identified, OlderRow},
        },
    },
};

const BATCH: u16 = 1000;
/// More than a user may have pending. The next write takes any that are left.
const MOST_BATCHES: usize = 12;

pub async fn identify(store: &Store, connection: &mut Connection, running: &Passage) -> Result<()> {
    let (time, mut schedules) = (&running.time, HashMap::new());
    for _ in 0..MOST_BATCHES {
        let mut identified = Vec::new();
        for row in older_rows::select(connection, time.user(), BATCH).await? {
            let message = MessageSubject::of(&row.body)?;
            let ref_type = RefType::from_stored(&message.ref_type);
            if let Entry::Vacant(unread) = schedules.entry(ref_type.clone()) {
                let contents =
                    contents::select(store, connection, time, &ref_type, Parts::SCHEDULE);
                unread.insert(contents.await?.and_then(|it| it.schedule));
            }
            identified.push(identify_one(row, &message, schedules[&ref_type].as_ref(), running));
        }
        if identified.is_empty() {
            break;
        }
        older_rows::save(connection, &identified).await?;
    }
    Ok(())
}

fn identify_one(
    row: OlderRow,
    &MessageSubject { ref ref_type, ref id, at, day, .. }: &MessageSubject,
    schedule: Option<&Schedule>,
    Passage { time, epoch, .. }: &Passage,
) -> Identified {
    let (ref_type, id) = (RefType::from_stored(ref_type), EntryId::from_stored(id));
    // The schedule knows best, since it remembers flights, unless it has been edited since.
    let planned =
        |day| schedule?.on(&id, schedule?.programme().date_of(day)?).filter(|it| it.at == at);
    let date =
        day.map(|day| planned(day).map_or_else(|| time.days.containing(at).date, |it| it.date));
    let position =
        Position { ref_type: Some(ref_type.clone()), day, ..Position::new(at, id.clone()) };
    let subject = Subject { ref_type, id, at, date };
    // A row from before the clock was last turned back has another epoch in its id, and holds nothing back.
    let to = Recipient { webhook_id: row.webhook_id, user: time.user(), epoch: *epoch };
    let counts = date.is_some() && to.id_from(&position) == row.id;
    Identified { same_as: counts.then(|| to.id_of(&subject, &position)), id: row.id, subject }
}
