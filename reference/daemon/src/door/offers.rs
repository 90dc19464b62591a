//! The offers that wait for a door's task.

use std::future::pending;

use inbox_protocol::open::{Message, OfferOutcome};
use tokio::sync::{mpsc, oneshot};

/// An offer that a door has taken up. If it is dropped unanswered, its outcome is `unknown`.
pub(super) struct Offer {
    pub messages: Vec<Message>,
    outcome: oneshot::Sender<OfferOutcome>,
}

/// The door's end.
pub(super) struct Offers(mpsc::Receiver<Offer>);

/// The daemon's end.
#[derive(Clone)]
pub(super) struct OfferSender(mpsc::Sender<Offer>);

impl Offer {
    pub fn answer(self, outcome: OfferOutcome) {
        _ = self.outcome.send(outcome);
    }
}

impl Offers {
    pub fn new() -> (OfferSender, Self) {
        let (sender, receiver) = mpsc::channel(1);
        (OfferSender(sender), Self(receiver))
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Offer {
        match self.0.recv().await {
            Some(offer) => offer,
            None => pending().await,
        }
    }

    /// Does `work`, and meanwhile answers every offer with `outcome`.
    pub async fn refuse_during<T>(&mut self, outcome: OfferOutcome, work: impl Future<Output = T>) -> T {
        let refuse = async {
            loop {
                self.next().await.answer(outcome);
            }
        };
        tokio::select! {
            done = work => done,
            never = refuse => never,
        }
    }
}

/// An offer that the door never took up has certainly not gone in.
impl Drop for Offers {
    fn drop(&mut self) {
        while let Ok(offer) = self.0.try_recv() {
            offer.answer(OfferOutcome::Failed);
        }
    }
}

impl OfferSender {
    pub async fn offer(&self, messages: Vec<Message>) -> OfferOutcome {
        let (outcome, answer) = oneshot::channel();
        match self.0.send(Offer { messages, outcome }).await {
            Ok(()) => answer.await.unwrap_or(OfferOutcome::Unknown),
            Err(_) => OfferOutcome::Failed,
        }
    }
}
