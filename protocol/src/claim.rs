//! What a node is judged on: profiles and features alike.

use std::{fmt, sync::LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{Feature, Profile};

/// A profile or a feature. On the wire it is its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Claim {
    /// A profile.
    Profile(Profile),
    /// A feature.
    Feature(Feature),
}

impl Claim {
    /// Every profile, and then every feature.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let profiles = Profile::ALL.iter().copied().map(Self::Profile);
        profiles.chain(Feature::ALL.iter().copied().map(Self::Feature))
    }

    /// The claim with exactly this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|claim| claim.as_str() == name)
    }

    /// Its name.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Profile(profile) => profile.as_str(),
            Self::Feature(feature) => feature.as_str(),
        }
    }

    /// The word `profile` or `feature`.
    pub const fn kind(self) -> &'static str {
        match self {
            Self::Profile(_) => "profile",
            Self::Feature(_) => "feature",
        }
    }

    /// What must be declared with it.
    pub fn needs(self) -> Option<Self> {
        match self {
            Self::Profile(profile) => profile.needs(),
            Self::Feature(feature) => feature.needs(),
        }
        .map(Self::Profile)
    }

    const fn bit(self) -> u64 {
        match self {
            Self::Profile(profile) => 1 << profile as usize,
            Self::Feature(feature) => 1 << (Profile::ALL.len() + feature as usize),
        }
    }
}

impl From<Profile> for Claim {
    fn from(profile: Profile) -> Self {
        Self::Profile(profile)
    }
}

impl From<Feature> for Claim {
    fn from(feature: Feature) -> Self {
        Self::Feature(feature)
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Claim {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| Claim::all().map(Claim::as_str).collect());
        let name = String::deserialize(deserializer)?;
        Self::from_name(&name).ok_or_else(|| D::Error::unknown_variant(&name, &NAMES))
    }
}

/// A set of profiles and features. One that has `inbox` has each of [`Feature::PARTS_OF_INBOX`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Claims(u64);

impl Claims {
    /// Whether it has `claim`, by name or by implication.
    pub fn has(self, claim: impl Into<Claim>) -> bool {
        self.0 & claim.into().bit() != 0
    }

    /// Adds `claim`, and what it implies.
    pub fn insert(&mut self, claim: impl Into<Claim>) {
        let claim = claim.into();
        self.0 |= claim.bit();
        if claim == Claim::Profile(Profile::Inbox) {
            Feature::PARTS_OF_INBOX.iter().for_each(|&part| self.0 |= Claim::Feature(part).bit());
        }
    }

    /// These and `claim`.
    #[must_use]
    pub fn with(mut self, claim: impl Into<Claim>) -> Self {
        self.insert(claim);
        self
    }

    /// What both sets have.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Its profiles, and then its features.
    pub fn iter(self) -> impl Iterator<Item = Claim> {
        Claim::all().filter(move |&claim| self.has(claim))
    }

    /// Its profiles.
    pub fn profiles(self) -> impl Iterator<Item = Profile> {
        Profile::ALL.iter().copied().filter(move |&profile| self.has(profile))
    }

    /// Its features, implied ones too.
    pub fn features(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| self.has(feature))
    }

    /// A claim that it has, and what that needs and it lacks.
    pub fn unmet_need(self) -> Option<(Claim, Claim)> {
        self.iter().find_map(|claim| Some((claim, claim.needs().filter(|&needed| !self.has(needed))?)))
    }
}

impl<C: Into<Claim>> FromIterator<C> for Claims {
    fn from_iter<I: IntoIterator<Item = C>>(claims: I) -> Self {
        claims.into_iter().fold(Self::default(), Self::with)
    }
}

impl fmt::Debug for Claims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(Claim::as_str)).finish()
    }
}
