//! From the HTTP client's errors to the cause of a failure.

use std::error::Error;
use std::io::{self, ErrorKind};

use crate::extract::Cause;

pub(super) fn cause_of(error: &reqwest::Error, via_proxy: bool) -> Cause {
    if let Some(tls) = find_source::<rustls::Error>(error) {
        return match tls {
            // Browsers fetch a missing intermediate, so such a site seems well to its owner.
            rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer) => {
                Cause::UnknownIssuer
            }
            rustls::Error::InvalidCertificate(_) => Cause::BadCertificate,
            _ => Cause::TlsFailed,
        };
    }
    match find_source::<io::Error>(error).map(io::Error::kind) {
        Some(ErrorKind::TimedOut) => Cause::TimedOut,
        _ if error.is_connect() && via_proxy => Cause::NoConnectionThroughProxy,
        Some(ErrorKind::ConnectionRefused) => Cause::ConnectionRefused,
        _ if error.is_connect() => Cause::NoConnection,
        _ => Cause::ConnectionClosed,
    }
}

/// The first error of type `E` among `error` and its sources.
fn find_source<'e, E: Error + 'static>(mut error: &'e (dyn Error + 'static)) -> Option<&'e E> {
    loop {
        if let Some(found) = error.downcast_ref() {
            return Some(found);
        }
        // An I/O error hides the error that it wraps from `source`.
        error = match error.downcast_ref().and_then(io::Error::get_ref) {
            Some(wrapped) => wrapped,
            None => error.source()?,
        };
    }
}
