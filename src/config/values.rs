//! Reading settings as shells, compose files and secret stores pass them: empty when unset, or with a line break.

use std::{any::TypeId, env, ffi::OsStr};

use anyhow::anyhow;
use clap::{
    Arg, Command, Parser,
    builder::{PossibleValue, TypedValueParser},
};
use url::Url;

/// Exits with a message if a setting is refused.
pub fn read_settings<T: Parser>() -> T {
    let matches = without_blank_variables(T::command()).get_matches();
    T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// A blank variable counts as unset. A setting that takes text decides for itself, since an empty list can mean "none".
fn without_blank_variables(command: Command) -> Command {
    let unless_blank = |setting: Arg| {
        let takes_text = setting.get_value_parser().type_id() == TypeId::of::<String>();
        let value = setting.get_env().and_then(|name| env::var(name).ok());
        let is_blank = value.is_some_and(|value| value.trim().is_empty());
        if is_blank && !takes_text { setting.env(None) } else { setting }
    };
    command.mut_args(unless_blank).mut_subcommands(without_blank_variables)
}

/// An optional text, unless it is blank.
pub fn given(setting: Option<&String>) -> Option<&str> {
    setting.map(|text| text.trim()).filter(|text| !text.is_empty())
}

/// The items of a comma-separated list, without blank ones.
pub fn listed(setting: &str) -> impl Iterator<Item = &str> {
    setting.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// A parser that is given its value without the white space round it.
#[derive(Clone)]
pub struct Trimmed<P>(pub P);

impl<P: TypedValueParser> TypedValueParser for Trimmed<P> {
    type Value = P::Value;

    fn parse_ref(
        &self,
        command: &Command,
        setting: Option<&Arg>,
        value: &OsStr,
    ) -> Result<P::Value, clap::Error> {
        self.0.parse_ref(
            command,
            setting,
            value.to_str().map_or(value, |text| text.trim().as_ref()),
        )
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        self.0.possible_values()
    }
}

/// A setting whose URL may hold a password, and so is never repeated in a refusal.
pub struct ServerUrl<'a> {
    pub setting: &'a str,
    pub example: &'a str,
}

impl ServerUrl<'_> {
    pub fn parse(&self, text: &str) -> anyhow::Result<Url> {
        let url = Url::parse(text.trim()).ok();
        url.filter(|url| !host_is_before_the_password_ends(url)).ok_or_else(|| self.refusal())
    }

    pub fn refusal(&self) -> anyhow::Error {
        let Self { setting, example } = self;
        anyhow!(
            "{setting} must look like {example}. In a password, percent-encode / # ? @ % as %2F %23 %3F %40 %25"
        )
    }
}

/// A `/`, `#` or `?` in a password can leave a valid URL with an `@` further on: `user:12/ab@host` has the host `user`.
fn host_is_before_the_password_ends(url: &Url) -> bool {
    // A database's name may have one too.
    let is_in_path =
        url.path().split_once('@').is_some_and(|it| url.password().is_none() || it.1.contains('/'));
    url.has_host()
        && (is_in_path
            || url.fragment().is_some_and(|text| text.contains('@'))
            || url.query_pairs().any(|(name, _)| name.contains('@')))
}
