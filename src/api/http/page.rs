//! Lists: the query that asks for a page, and the reply.

use serde::{Deserialize, de::DeserializeOwned};
use utoipa::IntoParams;

use crate::domain::{Cursor, Limit, UserId};

/// Defines the reply `$name`, a page of `$item`. Each has a name of its own, for generated clients.
macro_rules! page_of {
    ($name:ident, $item:ty) => {
        #[derive(serde::Serialize, utoipa::ToSchema)]
        #[serde(rename_all = "camelCase")]
        struct $name<'a> {
            #[schema(value_type = Vec<$item>)]
            #[serde(serialize_with = "crate::domain::verbatim")]
            items: &'a [String],
            /// Pass it as `cursor`, with the same other parameters; `null` on the last page.
            #[schema(required)]
            next_cursor: Option<&'a str>,
        }

        impl $name<'_> {
            async fn reply(page: $crate::domain::Page) -> $crate::api::http::Result {
                let bytes = page.items.iter().map(String::len).sum();
                let json = $crate::shares::off_thread_if_large(bytes, move || {
                    let next_cursor = page.next_cursor.as_deref();
                    $crate::domain::to_json(&$name { items: &page.items, next_cursor })
                });
                Ok($crate::api::http::reply::uncached(json.await?))
            }
        }
    };
}

pub(crate) use page_of;

/// The query of a list whose cursor names a `P`.
#[derive(Deserialize)]
#[serde(bound = "P: DeserializeOwned")]
pub struct PageQuery<P> {
    limit: Option<Limit>,
    cursor: Option<Cursor<P>>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "describes a `PageQuery`, whatever its cursor names")]
pub struct PageParameters {
    limit: Option<i64>,
    cursor: Option<String>,
}

impl<P> PageQuery<P> {
    /// The last item of the page before, and this page's size.
    pub fn into_parts(self) -> (Option<P>, Limit) {
        (self.cursor.map(|cursor| cursor.0), self.limit.unwrap_or_default())
    }
}

/// The query of a list by user id.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UsersQuery {
    /// Only the users whose id starts with this.
    prefix: Option<UserId>,
    #[param(value_type = Option<i64>)]
    limit: Option<Limit>,
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<UserId>>,
}

impl UsersQuery {
    pub fn parts(&self) -> (&str, Option<UserId>, Limit) {
        let after = self.cursor.as_ref().map(|cursor| cursor.0.clone());
        (self.prefix.as_ref().map_or("", UserId::as_str), after, self.limit.unwrap_or_default())
    }
}
