//! The sample user: someone on the fourth day of a 30-day trial.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    domain::{Instant, UserId, Zone, revision::Versions},
    error::Error,
    store::{Freshness, timeline::catalog},
    write::{
        Precondition, SharedWrite, Writer,
        context::{self, ContextWrite},
        template,
        timeline::whole,
    },
};

pub const USER: &str = "demo";
const ZONE: &str = "America/New_York";

/// Leaves the user as they are if they have timelines, so that a restart undoes no experiment.
pub async fn fill(writer: &Writer) -> anyhow::Result<()> {
    let user: UserId = USER.parse()?;
    if !catalog::read(&writer.store, &user, Freshness::FromPostgres).await?.value.is_empty() {
        return Ok(());
    }
    let request = SharedWrite::by("demo").to(user);
    let start = ZONE.parse::<Zone>()?.date(Instant::now()).plus_days(-3);
    let entry = |id: &str, day: i64, time: &str, title: &str| json!({"id": id, "at": format!("{} {time}", start.plus_days(day - 1)), "title": title});

    let context = json!({"timeZone": ZONE, "locale": "en-US", "dayStart": "04:00", "times": {"wake": "07:30"}});
    context::save(writer, request.clone(), input(&context)?, ContextWrite::default()).await?;
    let email = |id: &str, field: &str, day: i64, title: &str| json!({"id": id, field: day, "time": "09:00", "follows": "wake+2h", "openUntil": "21:00", "title": title});
    let schedule = [
        email("welcome", "day", 1, "Welcome email"),
        email("tips", "day", 7, "First-week tips"),
        email("halfway", "day", 15, "Halfway check-in"),
        email("week-left", "fromEnd", -7, "7 days left"),
        email("last-day", "fromEnd", -1, "Ends tomorrow"),
        json!({"id": "charge", "fromEnd": 1, "title": "Renewal"}),
    ];
    let entries = [entry("call", 11, "14:00", "Call with support")];
    let trial = json!({"title": "Free trial", "startDate": start, "days": 30, "schedule": schedule, "entries": entries});
    whole::put(writer, request.clone(), &"trial".parse()?, input(&trial)?).await?;
    let mut diary = entry("diary", 1, "21:00", "Evening diary");
    diary["rrule"] = "FREQ=DAILY;COUNT=30".into();
    let mut review = entry("review", 7, "18:00", "Weekly review");
    review["rrule"] = "FREQ=WEEKLY".into();
    let habits = json!({"title": "Habits", "entries": [diary, review]});
    whole::put(writer, request, &"habits".parse()?, input(&habits)?).await?;
    add_example_template(writer).await
}

/// The one that the API's reference names. One that has the name already is left as it is.
async fn add_example_template(writer: &Writer) -> anyhow::Result<()> {
    let precondition = Precondition { if_none_match: Some(Versions::Any), if_match: None };
    let request = SharedWrite { precondition, ..SharedWrite::by("demo") };
    let sleep = json!({"title": "Sleep", "days": 42, "schedule": [{"id": "diary", "time": "07:30", "everyDays": 1}]});
    match template::put(writer, request, &"cbti".parse()?, input(&sleep)?).await {
        Ok(_) | Err(Error::PreconditionFailed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

pub fn input<T: DeserializeOwned>(json: &Value) -> serde_json::Result<T> {
    serde_json::from_str(&json.to_string())
}
