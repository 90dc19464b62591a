//! The tmux door: it reads a session's state from a pane's screen, and pastes mail into its input.

mod layout;
mod paste;
mod screen;
mod tmux;

use std::{path::Path, time::Duration};

use inbox_protocol::open::{OfferOutcome, SessionState};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tracing::warn;

pub(super) use self::layout::Layout;
use self::{
    paste::{Paste, Sign},
    tmux::{Look, Tmux},
};
use super::{
    SessionConfig,
    offers::{Offer, Offers},
    reporter::Reporter,
};
use crate::SessionReport;

/// The pause between looks doubles from the first to the last while the pane's state stays the same.
const FIRST_PAUSE: Duration = Duration::from_millis(25);
const LAST_PAUSE: Duration = Duration::from_millis(500);
/// A sign of work can be missing from a frame, so a turn is over only once it has been gone for this long.
const CALM: Duration = Duration::from_millis(200);
/// How long a program may take to show that it works on a text, or to take that text out of its input.
const REACTION: Duration = Duration::from_secs(1);
/// A screen that stands still for this long after a paste, with no sign of work, will show no more.
const STANDSTILL: Duration = Duration::from_secs(10);

pub(super) struct PaneDoor {
    tmux: Tmux,
    layout: Layout,
    timeout: Duration,
    max_hops: u32,
    reporter: Reporter,
    /// The state and the draft, as the daemon has them.
    reported: Option<(SessionState, bool)>,
    turn: Turn,
    /// A one-line prompt has been seen on the plain screen, so the like of it in a full-screen program is none.
    is_plain_program: bool,
    /// Why the last offer failed or is in doubt.
    trouble: Option<String>,
}

#[derive(Clone, Copy)]
enum Turn {
    Running,
    /// It is taken to be over at this time, unless it shows again.
    Fading(Instant),
    Over,
}

/// What a look shows.
enum Sight {
    Gone(String),
    /// A turn runs, or something stands in the input's place. The reason is given if it could be either.
    Working(Option<&'static str>),
    /// No turn runs, but mail must wait.
    Held {
        why: &'static str,
        draft: bool,
    },
    Ready,
}

/// An outcome other than `ok` and `busy`, with its cause.
type Trouble = (OfferOutcome, String);

impl PaneDoor {
    pub fn new(
        target: &str,
        config: &SessionConfig,
        socket: &Path,
        reporter: Reporter,
    ) -> Result<Self, String> {
        Ok(Self {
            tmux: Tmux::new(target, config.tmux_socket.clone(), socket, &reporter.session_id),
            layout: Layout::new(config)?,
            timeout: config.timeout(),
            max_hops: config.max_hops(),
            reporter,
            reported: None,
            turn: Turn::Over,
            is_plain_program: false,
            trouble: None,
        })
    }

    pub async fn watch(mut self, mut offers: Offers, stop: CancellationToken) {
        stop.run_until_cancelled(async {
            let mut pause = FIRST_PAUSE;
            loop {
                let (look, before) = (self.tmux.look().await, self.reported);
                let sight = self.sight(&look);
                self.follow(sight).await;
                let is_steady = self.reported == before && !matches!(self.turn, Turn::Fading(_));
                pause = if is_steady { LAST_PAUSE.min(pause * 2) } else { FIRST_PAUSE * 2 };
                tokio::select! {
                    offer = offers.next() => {
                        self.take(offer).await;
                        pause = FIRST_PAUSE;
                    }
                    () = sleep(pause) => {}
                }
            }
        })
        .await;
        self.reporter.remark(None).await;
    }

    fn sight(&mut self, look: &Result<Look, String>) -> Sight {
        let look = match look {
            Ok(look) => look,
            Err(cause) => {
                self.is_plain_program = false;
                return Sight::Gone(format!("the pane is gone: {cause}"));
            }
        };
        if self.layout.is_working(&look.screen) {
            return Sight::Working(None);
        }
        let input =
            self.layout.input(&look.screen).filter(|_| !(self.is_plain_program && look.is_full_screen));
        self.is_plain_program |= input.is_some() && !look.is_full_screen && !self.layout.is_boxed;
        match (input, look.hindrance) {
            (None, _) if look.is_full_screen => Sight::Working(Some(
                "the prompt is not at the pane's cursor: a dialog or a full-screen program is in the way, \
                 or `prompt` does not match",
            )),
            (None, _) => Sight::Working(Some(
                "the prompt is not at the pane's cursor: a turn runs, a dialog is open, or `prompt` does not match",
            )),
            (Some(input), _) if !input.is_empty => Sight::Held { why: "the pane has a draft", draft: true },
            (_, Some(why)) => Sight::Held { why, draft: false },
            (_, None) => Sight::Ready,
        }
    }

    /// Tells the daemon what has changed.
    async fn follow(&mut self, sight: Sight) {
        let was_in_turn = !matches!(self.turn, Turn::Over);
        self.turn = match (&sight, self.turn) {
            (Sight::Working(_), _) => Turn::Running,
            (Sight::Gone(_), _) => Turn::Over,
            (_, Turn::Running) if !self.layout.has_no_sign_of_work() => Turn::Fading(Instant::now() + CALM),
            (_, Turn::Fading(end)) if Instant::now() < end => Turn::Fading(end),
            _ => Turn::Over,
        };
        let (state, draft, why) = match sight {
            _ if matches!(self.turn, Turn::Fading(_)) => return,
            Sight::Gone(cause) => (SessionState::Ended, false, Some(cause)),
            Sight::Working(why) => (SessionState::Busy, false, why.map(String::from)),
            // The core holds only user turns back for a draft. But the turn's end is still told.
            Sight::Held { why, draft } => {
                if was_in_turn {
                    self.report(SessionState::Idle, draft).await;
                }
                (SessionState::Busy, draft, Some(why.into()))
            }
            Sight::Ready => (SessionState::Idle, false, None),
        };
        if self.reported.is_some_and(|(earlier, _)| earlier == SessionState::Ended) {
            self.trouble = None;
        }
        let remark = match (&self.trouble, why) {
            (Some(trouble), Some(why)) if *trouble != why => Some(format!("{trouble}; {why}")),
            (trouble, why) => why.or(trouble.clone()),
        };
        if self.reporter.remark(remark.clone()).await && state == SessionState::Ended {
            warn!(session_id = ?self.reporter.session_id, cause = remark, "the door is shut");
        }
        self.report(state, draft).await;
    }

    async fn report(&mut self, state: SessionState, draft: bool) {
        if self.reported.replace((state, draft)) != Some((state, draft)) {
            self.reporter.report(SessionReport { draft: Some(draft), ..state.into() }).await;
        }
    }

    async fn take(&mut self, offer: Offer) {
        let paste = match Paste::new(&offer.messages, self.max_hops) {
            Ok(paste) => paste,
            // Nothing is wrong with the pane, so other mail is not to give this as its reason.
            Err(cause) => {
                let ids = offer.messages.iter().map(|message| message.message_id.clone()).collect();
                self.reporter.daemon.mail_remark(ids, cause).await;
                return offer.answer(OfferOutcome::Failed);
            }
        };
        let outcome = match self.hand_over(&paste).await {
            Ok(outcome) => outcome,
            Err((outcome, cause)) => {
                warn!(session_id = ?self.reporter.session_id, %outcome, cause, "the pane did not take the mail");
                self.reporter.remark(Some(cause.clone())).await;
                self.trouble = Some(cause);
                outcome
            }
        };
        if outcome == OfferOutcome::Ok {
            self.trouble = None;
        }
        // The daemon takes the session for busy after these, unless a report has overtaken the offer.
        if outcome != OfferOutcome::Failed {
            self.report(SessionState::Busy, self.reported.is_some_and(|(_, draft)| draft)).await;
        }
        offer.answer(outcome);
    }

    async fn hand_over(&mut self, paste: &Paste) -> Result<OfferOutcome, Trouble> {
        if !matches!(self.turn, Turn::Over) {
            return Ok(OfferOutcome::Busy);
        }
        let look = match self.tmux.load(&paste.text).await {
            Ok(()) => self.tmux.look().await,
            Err(cause) => Err(cause),
        };
        let in_doubt = |cause| (OfferOutcome::Unknown, format!("the text may have been pasted: {cause}"));
        match (self.sight(&look), look) {
            (Sight::Ready, Ok(look)) if self.tmux.submit(&look).await.map_err(in_doubt)? => {
                self.turn = Turn::Running;
                self.confirm(paste, &look).await.map_err(|cause| {
                    (
                        OfferOutcome::Unknown,
                        format!("the text was pasted, but not seen to be submitted: {cause}"),
                    )
                })?;
                Ok(OfferOutcome::Ok)
            }
            (sight, _) => {
                self.tmux.unload().await;
                match sight {
                    Sight::Gone(cause) => Err((OfferOutcome::Failed, cause)),
                    _ => Ok(OfferOutcome::Busy),
                }
            }
        }
    }

    /// Watches the pane until it shows that the paste was submitted.
    async fn confirm(&mut self, paste: &Paste, before: &Look) -> Result<(), String> {
        let began = Instant::now();
        let (mut last, mut changed) = (None, began);
        let (mut pause, mut in_input_since, mut pressed_again) = (FIRST_PAUSE, None, false);
        loop {
            sleep(pause).await;
            pause = LAST_PAUSE.min(pause + FIRST_PAUSE);
            let look = self.tmux.look().await?;
            let sign = paste.sign(&self.layout, &before.screen, &look.screen);
            // Once it has stayed in the input, a person may have cleared it.
            let has_stayed = in_input_since.is_some_and(|since| changed - since > REACTION) && !pressed_again;
            let is_steady = last.as_ref().is_some_and(|(earlier, _)| *earlier == sign);
            if sign == Sign::Submitted || sign == Sign::Vanished && is_steady && !has_stayed {
                if !self.layout.has_no_sign_of_work() && !self.layout.is_working(&look.screen) {
                    self.turn = Turn::Fading(Instant::now() + REACTION);
                }
                return Ok(());
            }
            if last.as_ref().is_none_or(|(_, screen)| *screen != look.screen)
                || self.layout.is_working(&look.screen)
            {
                changed = Instant::now();
            }
            if matches!(sign, Sign::InInput | Sign::Draft) {
                in_input_since.get_or_insert(changed);
            }
            // Some programs take an Enter that comes right after a paste for a part of it.
            if sign == Sign::InInput && !pressed_again && changed.elapsed() > REACTION {
                pressed_again = look.hindrance.is_none() && self.tmux.press_enter(&look).await?;
            }
            if changed.elapsed() > STANDSTILL || began.elapsed() > self.timeout {
                let is_there = matches!(sign, Sign::InInput | Sign::Draft);
                return Err(if is_there { "the input is not empty" } else { "the pane shows no turn" }.into());
            }
            last = Some((sign, look.screen));
        }
    }
}
