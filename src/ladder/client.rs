//! The student's end of `/api/v1`, and the tokens that `kalah submit` keeps.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ureq::http::{Response, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use zip::write::SimpleFileOptions;

use super::api::{Course, Submission};
use crate::engine::bots::Identified;
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::{format_size, parse_toml, printable_lines, read_text};

const TIME_TO_CONNECT: Duration = Duration::from_secs(20);
const TIME_FOR_REQUEST: Duration = Duration::from_secs(11 * 60);
const KEPT_FORMAT: u32 = 1;

/// A ladder's address as a teacher or a student writes it, with no slash at its end.
pub fn parse_url(text: &str) -> Result<String, String> {
    let url: Option<Uri> = text.trim().parse().ok();
    let parts = url.as_ref().and_then(|it| Some((it.scheme_str()?, it.authority()?, it.path())));
    match parts {
        Some((scheme @ ("http" | "https"), host, "/" | "/sign-in"))
            if !host.as_str().contains('@') =>
        {
            let usual_port = if scheme == "http" { ":80" } else { ":443" };
            let host = host.as_str().strip_suffix(usual_port).unwrap_or(host.as_str());
            Ok(format!("{scheme}://{}", host.to_lowercase()))
        }
        _ => Err("write an address with no path, such as https://ladder.example.edu".into()),
    }
}

/// `ladders.toml` in the user's folder for settings.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Kept {
    format_version: u32,
    /// The ladder that was last used.
    pub last: Option<String>,
    /// By a ladder's address, so that none is ever sent to another.
    #[serde(default)]
    pub tokens: BTreeMap<String, String>,
}

impl Kept {
    pub fn path() -> Result<PathBuf> {
        let folder =
            dirs::config_dir().ok_or_else(|| Error::host("this account has no home folder"))?;
        Ok(folder.join("kalah").join("ladders.toml"))
    }

    pub fn read() -> Result<Kept> {
        let Some(path) = Kept::path().ok().filter(|path| path.exists()) else {
            return Ok(Kept::default());
        };
        match parse_toml(&path, &read_text(&path, 1 << 20)?)? {
            kept @ Kept { format_version: ..=KEPT_FORMAT, .. } => Ok(kept),
            _ => Err(Error::input(format!("{} needs a newer kalah", path.display()))),
        }
    }

    pub fn write(self) -> Result<()> {
        let (path, kept) = (Kept::path()?, Kept { format_version: KEPT_FORMAT, ..self });
        path.parent().into_iter().try_for_each(|it| std::fs::create_dir_all(it).writing(it))?;
        atomic::write_private(&path, toml::to_string(&kept).map_err(Error::host)?.as_bytes())
    }
}

pub struct Client {
    agent: ureq::Agent,
    url: String,
    authorization: String,
}

impl Client {
    pub fn new(url: &str, token: &str) -> Client {
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        #[cfg(any(windows, target_os = "macos"))]
        let tls = tls.provider(ureq::tls::TlsProvider::NativeTls);
        #[cfg(not(any(windows, target_os = "macos")))]
        #[allow(deprecated, reason = "the post-quantum provider takes minutes more to compile")]
        let tls =
            tls.unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let settings = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(TIME_TO_CONNECT))
            .timeout_global(Some(TIME_FOR_REQUEST));
        // The check between two requests may outlast a connection that was kept open.
        let agent = settings.max_idle_connections(0).build().into();
        let token: String = token.chars().filter(char::is_ascii_graphic).collect();
        Client { agent, url: url.to_owned(), authorization: format!("Bearer {token}") }
    }

    /// `None` if the ladder does not know the token.
    pub fn course(&self) -> Result<Option<Course>> {
        let response = self.get("course")?;
        match response.status() {
            StatusCode::UNAUTHORIZED | StatusCode::TOO_MANY_REQUESTS => Ok(None),
            _ => self.read(response).map(Some),
        }
    }

    pub fn upload(&self, zip: &[u8]) -> Result<u32> {
        #[derive(Deserialize)]
        struct Accepted {
            id: u32,
        }
        let request = self.agent.post(format!("{}/api/v1/submissions", self.url));
        let request = request.header("authorization", &self.authorization);
        let response = request.content_type("application/zip").send(zip);
        self.read(response.map_err(|why| self.unreachable(why))?).map(|Accepted { id }| id)
    }

    pub fn submission(&self, id: u32) -> Result<Submission> {
        self.read(self.get(&format!("submissions/{id}"))?)
    }

    fn get(&self, route: &str) -> Result<Response<ureq::Body>> {
        let request = self.agent.get(format!("{}/api/v1/{route}", self.url));
        request
            .header("authorization", &self.authorization)
            .call()
            .map_err(|it| self.unreachable(it))
    }

    fn unreachable(&self, why: ureq::Error) -> Error {
        Error::host(format!(
            "cannot reach the ladder at {} ({why}). Check the address, and whether it needs the campus network.",
            self.url
        ))
    }

    fn read<T: DeserializeOwned>(&self, mut response: Response<ureq::Body>) -> Result<T> {
        #[derive(Deserialize)]
        struct Refused {
            error: String,
        }
        let status = response.status();
        let body = response.body_mut().read_to_vec().map_err(|why| self.unreachable(why))?;
        let why = match serde_json::from_slice(&body) {
            Ok(answer) if status.is_success() => return Ok(answer),
            _ => serde_json::from_slice(&body).map_or_else(
                |_| {
                    format!(
                        "{} does not answer as a ladder does ({status}); check the address",
                        self.url
                    )
                },
                |Refused { error }| format!("the ladder says: {}", printable_lines(&error)),
            ),
        };
        Err(if status.is_server_error() { Error::Host(why) } else { Error::Input(why) })
    }
}

/// The files that would be built here, and no others.
pub fn zip_of(bot: &Identified, max_bytes: u64) -> Result<Vec<u8>> {
    let files = bot.own_files().ok_or_else(|| {
        Error::input("give the folder or the source file of your bot; a command cannot be uploaded")
    })?;
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let too_large = || {
        let largest = files.iter().max_by_key(|file| file.size).map(|it| it.name.as_str());
        Error::input(format!(
            "an upload may have at most {}, and this bot has more. Its largest file is {}.",
            format_size(max_bytes),
            largest.unwrap_or_default()
        ))
    };
    if files.iter().map(|file| file.size).sum::<u64>() > super::settings::unpacked_bytes(max_bytes)
    {
        return Err(too_large());
    }
    for file in files {
        zip.start_file(&file.name, SimpleFileOptions::default()).map_err(Error::host)?;
        file.copy_to(&mut zip, "the upload".as_ref())?;
    }
    zip.flush().trying_to("pack the bot")?;
    let bytes = zip.finish().map_err(Error::host)?.into_inner();
    if bytes.len() as u64 > max_bytes { Err(too_large()) } else { Ok(bytes) }
}
