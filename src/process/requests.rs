//! What one model asks of another, as values. A made-up command line would be taken for a run of that program.

use super::Process;
use crate::disk::Stream;

/// An HTTP request.
pub struct Request<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub body: &'a Stream,
    /// The headers and user names that go with it.
    pub logins: &'a [String],
}

impl Process<'_> {
    pub fn request(&mut self, request: &Request) {
        (self.launcher.request)(self, request);
    }
}
