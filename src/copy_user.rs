//! Copies a user from one deployment to another, through the API of each. A timeline names its template's
//! versions by number, so those are copied first and the numbers replaced.

use std::{path::Path, time::Duration};

use anyhow::{Context, bail, ensure};
use indexmap::IndexMap;
use reqwest::{Client, Method, RequestBuilder, StatusCode, header, redirect::Policy};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};
use url::Url;

use crate::{
    config::{CopyUser, given},
    domain::{Name, TemplateVersion, to_json},
    trust::Authorities,
};

/// A JSON object whose values pass through untouched.
type Fields = IndexMap<String, Box<RawValue>>;

/// The body of `PUT copies`, and its reply.
#[derive(Serialize, Deserialize)]
struct Copies<T> {
    versions: Vec<T>,
}

pub async fn copy_user(settings: CopyUser) -> anyhow::Result<()> {
    let client = client(settings.ca_file.as_deref())?;
    let from = Deployment::new(&client, "FROM", &settings.from, settings.from_credential.as_ref())?;
    let to = Deployment::new(&client, "TO", &settings.to, settings.to_credential.as_ref())?;
    let mut user: Fields = from.send(from.request(Method::GET, &from.user)).await?;
    let mut put = to.request(Method::PUT, &to.user);
    if !settings.replace {
        // Asked first too, so that naming the two the wrong way round changes no template.
        let found = to.request(Method::GET, &to.user).send().await;
        let is_stored = found.is_ok_and(|reply| reply.status() == StatusCode::OK);
        ensure!(!is_stored, "the user in TO exists; add --replace to overwrite all of them");
        put = put.header(header::IF_NONE_MATCH, "*");
    }
    let mut timelines: Vec<Fields> = field(&user, "timelines")?;
    for timeline in timelines.iter_mut().filter(|it| it.contains_key("template")) {
        copy_versions(&from, &to, timeline).await?;
    }
    user.insert("timelines".into(), to_raw_value(&timelines)?);
    let stored = to.send::<Fields>(put.body(to_json(&user))).await;
    stored.context(
        "the user is not copied; any versions that were added to templates stay, for the next try",
    )?;
    tracing::info!(timelines = timelines.len(), "copied the user");
    Ok(())
}

/// Gives `to` the versions that `timeline` follows, and gives `timeline` the numbers that they have there.
async fn copy_versions(
    from: &Deployment,
    to: &Deployment,
    timeline: &mut Fields,
) -> anyhow::Result<()> {
    #[derive(Deserialize)]
    struct Numbered {
        version: i64,
    }
    let name: Name = field(timeline, "template")?;
    let mut followed: Vec<TemplateVersion> = field(timeline, "templateVersions")?;
    let mut versions = Vec::<Box<RawValue>>::new();
    for TemplateVersion { version, .. } in &followed {
        let path = format!("templates/{name}?version={version}");
        versions.push(from.send(from.request(Method::GET, &path)).await?);
    }
    let put = to.request(Method::PUT, &format!("templates/{name}/copies"));
    let copies: Copies<Numbered> = to.send(put.body(to_json(&Copies { versions }))).await?;
    for (followed, copy) in followed.iter_mut().zip(copies.versions) {
        followed.version = copy.version;
    }
    timeline.insert("templateVersions".into(), to_raw_value(&followed)?);
    Ok(())
}

fn field<T: DeserializeOwned>(object: &Fields, name: &str) -> anyhow::Result<T> {
    let json = object.get(name).with_context(|| format!("the user in FROM has no `{name}`"))?;
    Ok(serde_json::from_str(json.get())?)
}

fn client(ca_file: Option<&Path>) -> anyhow::Result<Client> {
    let client = Authorities::read(ca_file)?.http_client();
    Ok(client.redirect(Policy::none()).timeout(Duration::from_mins(2)).build()?)
}

struct Deployment {
    client: Client,
    /// The argument that names it.
    side: &'static str,
    /// Ends with `/v1/`.
    api: String,
    /// The user's path under `api`.
    user: String,
    credential: Option<String>,
}

impl Deployment {
    fn new(
        client: &Client,
        side: &'static str,
        url: &str,
        credential: Option<&String>,
    ) -> anyhow::Result<Self> {
        let url = Url::parse(url.trim()).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
        let url = url.filter(|it| it.query().is_none() && it.fragment().is_none());
        let parts =
            url.as_ref().and_then(|it| it.as_str().trim_end_matches('/').rsplit_once("/v1/users/"));
        let Some((base, id)) = parts.filter(|(_, id)| !id.contains('/')) else {
            bail!(
                "{side} must be a user's URL, such as https://time.example.com/v1/users/patient-7; \
                 percent-encode any / ? # % in the id"
            );
        };
        let (api, user) = (format!("{base}/v1/"), format!("users/{id}"));
        Ok(Self {
            client: client.clone(),
            side,
            api,
            user,
            credential: given(credential).map(String::from),
        })
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.api));
        let request = request.header(header::CONTENT_TYPE, "application/json");
        match &self.credential {
            Some(credential) => request.bearer_auth(credential),
            None => request,
        }
    }

    async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> anyhow::Result<T> {
        #[derive(Deserialize)]
        struct Problem {
            detail: String,
        }
        let side = self.side;
        let reply = request.send().await.with_context(|| format!("cannot reach {side}"))?;
        let (status, path) = (reply.status(), reply.url().path().to_owned());
        let body = reply.bytes().await.with_context(|| format!("{side} broke off its reply"))?;
        if status.is_success() {
            return serde_json::from_slice(&body)
                .with_context(|| format!("{side} is no TimeMachine"));
        }
        let detail = serde_json::from_slice(&body).map(|Problem { detail }| format!(": {detail}"));
        let refusal = format!("{side} answered {status} to {path}{}", detail.unwrap_or_default());
        if status == StatusCode::UNAUTHORIZED {
            bail!("{refusal}; its key goes in TIMEMACHINE_{side}_CREDENTIAL");
        }
        bail!(refusal)
    }
}
