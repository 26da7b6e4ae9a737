//! Writes log lines to standard error. The fields of an event and of its spans stand side by side in one
//! line, which tracing-subscriber's own formats cannot do.

use std::{
    fmt,
    io::{self, Write},
};

use indexmap::IndexMap;
use serde_json::Value;
use tracing::{
    Event, Subscriber,
    field::{Field, Visit},
    span,
};
use tracing_subscriber::{
    EnvFilter, Layer, filter::LevelFilter, layer::Context, prelude::*, registry::LookupSpan,
};

use super::spans::{self, RequestTag};
use crate::config::LogFormat;

pub fn start_logging(format: LogFormat) {
    let filter =
        EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let always = [
        // Postgres's notices, such as "relation already exists" at each start, are noise.
        "sqlx::postgres::notice=warn".to_owned(),
        // Whoever has made the call reports a certificate that is refused.
        "rustls_platform_verifier=off".to_owned(),
        format!("{}=error", spans::TARGET),
    ];
    let filter = always.iter().flat_map(|it| it.parse()).fold(filter, EnvFilter::add_directive);
    tracing_subscriber::registry().with(filter).with(Lines(format)).init();
    std::panic::set_hook(Box::new(|panic| tracing::error!(cause = panic.to_string(), "panicked")));
}

struct Lines(LogFormat);

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Lines {
    fn on_new_span(
        &self,
        attributes: &span::Attributes<'_>,
        id: &span::Id,
        context: Context<'_, S>,
    ) {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        context.span(id).inspect(|span| span.extensions_mut().insert(fields));
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let (timestamp, level) =
            (format!("{:.6}", jiff::Timestamp::now()), event.metadata().level().as_str());
        let mut fields = Fields::default();
        event.record(&mut fields);
        let Fields(mut fields) = fields;
        for span in context.event_scope(event).into_iter().flatten() {
            fields
                .extend(span.extensions().get::<Fields>().into_iter().flat_map(|it| it.0.clone()));
        }
        if let Some(RequestTag { id, trace_id }) = RequestTag::unspanned() {
            fields.insert("id", (*id).into());
            fields.extend(trace_id.map(|it| ("trace_id", (*it).into())));
        }
        let line = match self.0 {
            LogFormat::Json => {
                fields.shift_insert(0, "timestamp", timestamp.into());
                fields.shift_insert(1, "level", level.into());
                serde_json::to_string(&fields).unwrap_or_default()
            }
            LogFormat::Text => {
                let message = fields.shift_remove("message").unwrap_or_default();
                let message = message.as_str().unwrap_or_default().replace(char::is_control, " ");
                let start = format!("{timestamp} {level:>5} {message}");
                fields.iter().fold(start, |line, (name, value)| line + &format!(" {name}={value}"))
            }
        };
        // One write, so that lines never mix. A closed standard error is no reason to stop.
        let _ = io::stderr().write_all((line + "\n").as_bytes());
    }
}

#[derive(Default)]
struct Fields(IndexMap<&'static str, Value>);

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.0.insert(field.name(), format!("{value:?}").into());
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name(), value.into());
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.0.insert(field.name(), value.into());
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.0.insert(field.name(), value.into());
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.0.insert(field.name(), value.into());
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.0.insert(field.name(), value.into());
    }
}
