//! Locales: BCP 47, POSIX or Java in, BCP 47 out.

use std::str::FromStr;

use icu_locale_core::subtags::script;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Invalid, deserialize_from_text, quoted, stored_as_inner};

/// A BCP 47 language tag. A POSIX or Java spelling such as `ko_KR.UTF-8` is accepted and converted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[schema(examples("ko-KR"))]
pub struct Locale(String);

const EXPECTED: &str = "a BCP 47 language tag such as ko-KR";

impl FromStr for Locale {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        // POSIX: language[_territory][.codeset][@modifier]
        let (name, modifier) = text.trim().split_once('@').unwrap_or((text.trim(), ""));
        let tag = name.split_once('.').map_or(name, |(tag, _codeset)| tag);
        let tag = tag
            .split_once("_#")
            .map_or_else(|| tag.replace('_', "-"), |(name, rest)| from_java(name, rest));
        let mut locale = Some(tag)
            .filter(|tag| tag.len() <= 128)
            .and_then(|tag| tag.parse::<icu_locale_core::Locale>().ok())
            .ok_or_else(|| Invalid::new(format!("{} is not {EXPECTED}", quoted(text))))?;
        match modifier {
            "latin" => locale.id.script = Some(script!("Latn")),
            "cyrillic" => locale.id.script = Some(script!("Cyrl")),
            "devanagari" => locale.id.script = Some(script!("Deva")),
            _ => {}
        }
        Ok(Self(locale.to_string()))
    }
}

/// Java writes `zh_CN_#Hans`: the language, region and variant, and then the script and any extensions.
fn from_java(name: &str, rest: &str) -> String {
    let mut parts: Vec<_> = name.split('_').collect();
    // Its two-letter variants, as in `ja_JP_JP`, only repeat what the extensions say.
    if parts.get(2).is_some_and(|variant| variant.len() == 2) {
        parts.truncate(2);
    }
    let mut rest = rest.split(['_', '-']).peekable();
    parts.insert(1, rest.next_if(|first| first.len() == 4).unwrap_or_default());
    parts.into_iter().chain(rest).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

deserialize_from_text!(Locale, EXPECTED);
stored_as_inner!(Locale);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn posix_and_careless_spellings_become_bcp_47() {
        for (given, stored) in [
            ("ko_KR", "ko-KR"),
            ("ko-kr", "ko-KR"),
            ("zh_CN_#Hans", "zh-Hans-CN"),
            ("sr__#Latn", "sr-Latn"),
            ("ja_JP_JP_#u-ca-japanese", "ja-JP-u-ca-japanese"),
            ("ko_KR.UTF-8", "ko-KR"),
            ("de_DE@euro", "de-DE"),
            ("sr_RS.UTF-8@latin", "sr-Latn-RS"),
            ("zh-hant-tw", "zh-Hant-TW"),
            ("th-TH-u-ca-buddhist", "th-TH-u-ca-buddhist"),
        ] {
            assert_eq!(given.parse::<Locale>().unwrap().0, stored);
        }
        for bad in ["C", "C.UTF-8", "POSIX", "", "Korean", "en-US,en;q=0.9"] {
            assert!(bad.parse::<Locale>().is_err(), "{bad}");
        }
    }
}
