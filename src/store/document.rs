//! A resource as it is stored, cached and served.

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde_json::from_slice;

use crate::error::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    /// 0 when nothing is stored.
    pub version: i64,
    /// The reply's JSON.
    pub body: Bytes,
    /// JSON that the service needs and callers do not see; usually empty.
    pub(super) private: Bytes,
    /// It is a timeline that does not exist, or is past its user's share of the cache.
    pub(super) skips_cache: bool,
}

impl Document {
    pub fn new(version: i64, body: String) -> Self {
        Self { version, body: body.into(), ..Self::default() }
    }

    /// From the columns of a row, all of which are NULL if there is none.
    pub(super) fn with_private(
        version: Option<i64>,
        body: Option<String>,
        lines: [Option<String>; 2],
    ) -> Self {
        let private = lines.map(Option::unwrap_or_default).join("\n").trim_end().to_owned().into();
        Self { private, ..Self::new(version.unwrap_or(0), body.unwrap_or_default()) }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        // Validating all the UTF-8 at once is quicker than letting serde do it for each string.
        let json =
            str::from_utf8(&self.body).map_err(|error| Error::Internal(error.to_string()))?;
        Ok((self.version > 0).then(|| serde_json::from_str(json)).transpose()?)
    }

    /// The two columns that [`Self::with_private`] was given.
    pub(super) fn parse_private<A: DeserializeOwned, B: DeserializeOwned>(
        &self,
    ) -> Result<(Option<A>, Option<B>)> {
        let mut lines = self.private.split(|byte| *byte == b'\n');
        let mut next = || lines.next().filter(|json| !json.is_empty());
        Ok((next().map(from_slice).transpose()?, next().map(from_slice).transpose()?))
    }

    /// The body, if anything is stored.
    pub fn json(&self) -> Option<&str> {
        str::from_utf8(&self.body).ok().filter(|_| self.version > 0)
    }
}
