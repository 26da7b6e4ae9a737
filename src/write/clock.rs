//! Moving users' clocks, and putting users on a shared one. Each change says where the clocks are to go,
//! and the pipeline takes them there.

use super::{Change, Effect, Reply, SharedWrite, Target, Transaction, WriteRequest, Writer, write};
use crate::{
    domain::{
        ClockMove, Instant,
        MoveKind::{self, Adjust, Advance, Reset, Set, Touch},
        Name, Offset, Passing, Revision, UserId, UserTime,
        advance::{Advanced, Deliver, Destination, Landmarks},
        clock::{
            memory::ZoneMemory,
            shared::SharedClock,
            travel::{OffsetInput, OffsetPatch},
        },
        quoted,
        rights::check_shared_clock,
        to_json,
    },
    error::{Error, Result},
    store::{
        Document,
        clock::{offset, shared},
        timeline::{head, query},
    },
};

pub async fn put(writer: &Writer, request: WriteRequest, input: OffsetInput) -> Result<Document> {
    write(writer, request, Target::Clock, async |tx| {
        let time = clock_to_move(tx).await?;
        let to = input.apply(&time.offset, time.zone(), time.real)?.written(&tx.revision);
        move_to(tx, &time, &to, Some((Set, &time.offset)), Passing::Jump).await
    })
    .await
}

pub async fn patch(writer: &Writer, request: WriteRequest, patch: OffsetPatch) -> Result<Document> {
    write(writer, request, Target::Clock, async |tx| {
        let time = clock_to_move(tx).await?;
        let to = patch.apply(&time.offset, time.real)?.written(&tx.revision);
        move_to(tx, &time, &to, Some((Adjust, &time.offset)), Passing::Edit).await
    })
    .await
}

pub async fn advance(
    writer: &Writer,
    request: WriteRequest,
    destination: Destination,
    deliver: Deliver,
) -> Result<Document> {
    write(writer, request, Target::Clock, async |tx| {
        let (time, to) = plan_advance(tx, &destination).await?;
        let offset = time.offset.clone().set_to(to, time.real)?.written(&tx.revision);
        let passing = if deliver == Deliver::None { Passing::Jump } else { Passing::Advance };
        let change = move_to(tx, &time, &offset, Some((Advance, &time.offset)), passing).await?;
        let advanced = Box::new(Advanced { offset, from: time.reading(), to, deliveries: None });
        Ok(Change { reply: Reply::Advanced { advanced, earlier: 0 }, ..change })
    })
    .await
}

pub async fn touch(writer: &Writer, request: WriteRequest) -> Result<Document> {
    write(writer, request, Target::Clock, async |tx| {
        let time = tx.time().await?;
        check_may_move(&tx.request, &time.offset)?;
        tx.request.precondition.check(time.offset.version)?;
        if time.offset.expiry.and_then(|expiry| expiry.idle_end(time.real)).is_none() {
            return Ok(Change::nothing(offset::document(&time.offset)));
        }
        let to = time.offset.clone().written(&tx.revision);
        move_to(tx, &time, &to, Some((Touch, &time.offset)), Passing::Edit).await
    })
    .await
}

pub async fn reset(writer: &Writer, request: WriteRequest) -> Result<Document> {
    write(writer, request, Target::Clock, async |tx| {
        let (time, has_row) = (clock_to_move(tx).await?, tx.records().await?[0].has_offset);
        let (to, shown) = (time.offset.clone().reset(), Some((Reset, &time.offset)));
        match (time.offset.version > 0, to.clock.is_some()) {
            // A member's row says which clock they are on, so it stays.
            (true, true) => {
                let to = to.anchored(time.real).written(&tx.revision);
                move_to(tx, &time, &to, shown, Passing::Jump).await
            }
            (true, false) => move_to(tx, &time, &to, shown, Passing::Jump).await,
            // It has expired, and only its row is left.
            (false, false) if has_row => move_to(tx, &time, &to, None, Passing::Edit).await,
            (false, _) => Ok(Change::nothing(Document::default())),
        }
    })
    .await
}

/// With none `wanted`, deletes the clock.
pub async fn set_members(
    writer: &Writer,
    request: SharedWrite,
    name: &Name,
    wanted: &[UserId],
) -> Result<Document> {
    let store = &writer.store;
    if let Some(user) = wanted.iter().find(|user| !store.travel_users.includes(user)) {
        let user = quoted(user.as_str());
        return Err(Error::TravelNotAllowed(format!(
            "TIMEMACHINE_TRAVEL_USERS does not let the clock of {user} move"
        )));
    }
    // The write's row in the outbox is filed under one of its users.
    let members = shared::members(&mut store.postgres.connection().await?, name).await?;
    let Some(user) = members.first().or(wanted.first()) else {
        return request.precondition.check(0).map(|()| Document::default());
    };
    write(writer, request.to(user.clone()), Target::SharedClock { name, wanted }, async |tx| {
        let current = shared::read(&mut tx.connection, name).await?;
        tx.request.precondition.check(current.as_ref().map_or(0, |clock| clock.version))?;
        let (members, everyone) =
            (current.map(|it| it.user_ids).unwrap_or_default(), tx.times().await?);
        let moves = ClockMove::of_regrouping(name, &members, wanted, &everyone, &tx.revision);
        let effect = Effect::MovedClocks(moves.map_err(Error::Conflict)?, Passing::Jump);
        if wanted.is_empty() {
            shared::delete(&mut tx.connection, name).await?;
            return Ok(Change::new(effect, None, Document::default()));
        }
        let Revision { version, at: updated_at, .. } = tx.revision;
        let clock =
            SharedClock { name: name.clone(), user_ids: wanted.to_vec(), version, updated_at };
        shared::save(&mut tx.connection, &clock).await?;
        Ok(Change::new(effect, None, Document::new(version, to_json(&clock))))
    })
    .await
}

/// The change that takes the request's user from `time` to the clock `to`, with everyone who shares it.
/// `shown` is the action in their histories, and the clock that those show it starting from.
pub async fn move_to(
    tx: &mut Transaction,
    time: &UserTime,
    to: &Offset,
    shown: Option<(MoveKind, &Offset)>,
    passing: Passing,
) -> Result<Change> {
    let mut moves = ClockMove::of_all(&tx.times().await?, to, shown);
    // `time` may have let go of a held day.
    moves[0].after = time.with_clock(to.clone());
    Ok(Change::new(Effect::MovedClocks(moves, passing), None, offset::document(to)))
}

/// The time that a move starts from. Any move takes the clock away from a stepping advance.
async fn clock_to_move(tx: &mut Transaction) -> Result<UserTime> {
    let mut time = tx.time().await?;
    check_may_move(&tx.request, &time.offset)?;
    tx.request.precondition.check(time.offset.version)?;
    time.offset = time.offset.at_own_rate(time.real);
    Ok(time)
}

/// The time that an advance starts from, and the reading at which it ends.
pub async fn plan_advance(
    tx: &mut Transaction,
    destination: &Destination,
) -> Result<(UserTime, Instant)> {
    let (time, mut found) = (clock_to_move(tx).await?, Landmarks::default());
    match destination {
        Destination::By(_) | Destination::To(_) => {}
        Destination::Day { timeline, .. } => {
            found.head = Some(head::select(&mut tx.connection, time.user(), timeline).await?.head);
        }
        Destination::NextEntry { timeline } => {
            found.next_entry =
                query::next_entry(&tx.store, &mut tx.connection, timeline, &time).await?;
        }
    }
    let target = destination.target(&time, &found)?;
    let time = if target.ends_hold { time.remembering(ZoneMemory::default()) } else { time };
    Ok((time, target.reading))
}

pub fn check_may_move(request: &WriteRequest, offset: &Offset) -> Result<()> {
    check_shared_clock(&request.caller, offset).map_err(Error::Forbidden)
}
