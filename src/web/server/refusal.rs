//! Why a request is turned down: a status, and a sentence that the page shows.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::support::error::Error;

pub type Reply<T> = Result<T, Refusal>;

#[derive(Debug)]
pub struct Refusal(StatusCode, String);

impl Refusal {
    pub fn new(status: StatusCode, why: impl Into<String>) -> Refusal {
        Refusal(status, why.into())
    }

    pub fn forbidden(why: &str) -> Refusal {
        Refusal::new(StatusCode::FORBIDDEN, why)
    }

    pub fn not_found(why: impl Into<String>) -> Refusal {
        Refusal::new(StatusCode::NOT_FOUND, why)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        let status = match error {
            Error::Input(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Error::Host(_) => StatusCode::INTERNAL_SERVER_ERROR,
            Error::Interrupted => StatusCode::SERVICE_UNAVAILABLE,
        };
        Refusal(status, error.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}
