//! Finds, in the crate's files, what a pass did without calling a door or the hub.

use std::collections::BTreeSet;

use anyhow::Result;
use supercode_harness::mailbox::{Mailbox, WakeExpiry, all_mailboxes, mail_root};

use crate::mail;
use crate::wire::Message;

/// The failure that the carrier counts when it finds no door.
const NOT_RUNNING: &str = "its session is not running";

/// What is new in the mailboxes.
#[derive(Default)]
pub struct News {
    /// Notices made for sessions on this machine.
    pub notices: Vec<Message>,
    /// For each ended session, the messages that have one more counted failure.
    pub doorless: Vec<Vec<Message>>,
    /// Wakes that expired.
    pub expiries: Vec<WakeExpiry>,
}

/// Remembers what has been reported, so that each thing is reported once.
#[derive(Default)]
pub struct Records {
    notices: BTreeSet<String>,
    failures: BTreeSet<(String, u32)>,
    expiries: BTreeSet<String>,
}

impl Records {
    /// What has happened since the last call.
    pub fn news(&mut self) -> Result<News> {
        let mut news = News::default();
        let mut mailboxes = all_mailboxes(&mail_root());
        mailboxes.sort_by(|a, b| a.address().cmp(b.address()));
        for mailbox in &mailboxes {
            self.look_in(mailbox, &mut news)?;
        }
        Ok(news)
    }

    fn look_in(&mut self, mailbox: &Mailbox, news: &mut News) -> Result<()> {
        let expired = mailbox.expired();
        let mut doorless = Vec::new();
        for stored in mailbox.list()? {
            let (envelope, id) = (&stored.envelope, &stored.envelope.id);
            if mail::is_own_notice(envelope) && self.notices.insert(id.clone()) {
                news.notices.push(mail::message(mailbox.address(), envelope)?);
            }
            let expiry = expired.iter().find(|expiry| expiry.id == *id);
            let wake = mailbox.wake_state(id);
            let (attempts, error) = expiry.map_or((wake.attempts, wake.last_error.as_ref()), |last| {
                (last.attempts, Some(&last.reason))
            });
            if error.is_some_and(|error| error == NOT_RUNNING) && self.failures.insert((id.clone(), attempts))
            {
                doorless.push(mail::message(mailbox.address(), envelope)?);
            }
            news.expiries.extend(expiry.filter(|_| self.expiries.insert(id.clone())).cloned());
        }
        if !doorless.is_empty() {
            news.doorless.push(doorless);
        }
        Ok(())
    }
}
