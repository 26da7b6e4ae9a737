//! What whoever is on call can see of a webhook.

use serde_json::{Value, json};

use super::{health, queue};
use crate::{
    clock::{freeze, pick},
    deliveries::{put_entry, sent},
    harness::{App, Receiver, eventually},
};

/// The webhook `w`, with two rows delivered, one withdrawn, two closed and one pending.
fn with_a_mixed_log() -> App {
    let app = App::start();
    Receiver::start(|call| if call.field("userId") == "u" { 500 } else { 200 }).subscribe(
        &app,
        "w",
        json!({}),
    );
    queue(&app, "served", 2);
    sent(&app, "served");
    queue(&app, "u", 2);
    eventually("both have failed", || app.servers.count("deliveries WHERE retry_ms > 0") == 2);
    app.delete("u/timelines/t/entries/e00").no_content();
    let daily = json!({"at": "2027-03-01 09:00", "rrule": "FREQ=DAILY", "openFor": "1h"});
    app.put("u/timelines/t/entries/daily", daily).ok();
    app.post("u/offset/advance", json!({"by": "P2D"})).ok();
    app
}

#[test]
fn health_is_the_same_on_every_instance() {
    let app = with_a_mixed_log();
    let other = app.servers.instance(&[]);
    let counts = json!([
        {"status": "pending", "count": 1},
        {"status": "delivered", "count": 2},
        {"status": "skipped", "reason": "closed", "count": 2},
        {"status": "skipped", "reason": "withdrawn", "count": 1},
    ]);
    let seen = health(&other);
    assert_eq!(
        pick(&seen, ["pending", "last24Hours", "lastError", "backingOff", "disabled"]),
        json!([1, counts, "the receiver answered 500", false, false])
    );
    assert!(
        seen["lastSuccessAt"].is_string()
            && seen["lastSuccessAt"].as_str() < seen["lastErrorAt"].as_str()
    );

    app.servers.sql("UPDATE deliveries SET reached_ms = reached_ms - 86400000 WHERE user_id = 'u'");
    let seen = health(&app);
    assert_eq!(pick(&seen, ["pending", "last24Hours"]), json!([1, [counts[1]]]));
    assert!((86_400..86_500).contains(&seen["oldestPendingSeconds"].as_i64().unwrap()));

    app.delete("/v1/webhooks/w").no_content();
    app.get("/v1/webhooks/w/health").problem(404, "not_found", "no webhook");
    Receiver::accepting().subscribe(&app, "w", json!({}));
    assert_eq!(
        pick(&health(&app), ["pending", "oldestPendingSeconds", "last24Hours", "lastErrorAt"]),
        json!([0, Value::Null, [], Value::Null])
    );
}

#[test]
fn both_logs_take_a_reason() {
    let app = with_a_mixed_log();
    for log in ["u/deliveries", "/v1/webhooks/w/deliveries"] {
        let ids = |query: &str| -> Vec<_> {
            app.all(&format!("{log}?limit=1&{query}"))
                .iter()
                .map(|it| it["entryId"].clone())
                .collect()
        };
        assert_eq!(ids("reason=closed"), ["daily", "daily"]);
        assert_eq!(ids("reason=Withdrawn&status=skipped"), ["e00"]);
        assert!(ids("reason=closed&status=failed").is_empty() && ids("reason=too_late").is_empty());
        app.get(&format!("{log}?reason=late")).problem(400, "invalid_query", "too_late");
    }
}

#[test]
fn every_series_starts_at_zero_and_a_webhooks_go_with_it() {
    let app = App::start();
    Receiver::start(|_| 500).subscribe(&app, "w", json!({}));
    let metrics = app.get("/metrics").text;
    for result in ["delivered", "retrying", "failed", "skipped", "passed", "withdrawn"] {
        assert!(
            metrics.contains(&format!("timemachine_deliveries_total{{result=\"{result}\"}} 0"))
        );
        assert!(
            metrics.contains(&format!("_deliveries_total{{webhook=\"w\",result=\"{result}\"}} 0"))
        );
    }
    freeze(&app, "u", "2027-03-01");
    put_entry(&app, "u", "e", "2027-03-01");
    eventually("it is reported", || {
        ["pending", "oldest_pending_seconds", "attempt_seconds_count"]
            .iter()
            .all(|name| app.metric(&format!(r#"webhook_{name}{{webhook="w"}}"#)) > 0)
    });
    app.delete("u/timelines/t").no_content();
    assert!(app.metric(r#"webhook_deliveries_total{webhook="w",result="retrying"}"#) > 0);
    assert_eq!(app.metric(r#"webhook_deliveries_total{webhook="w",result="withdrawn"}"#), 1);

    app.delete("/v1/webhooks/w").no_content();
    eventually("its series are gone", || !app.get("/metrics").text.contains("webhook=\"w\""));
    assert_eq!(app.metric(r#"deliveries_total{result="withdrawn"}"#), 1);
}
