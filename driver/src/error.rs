//! Why a driver gave no answer.

use std::fmt;

use inbox_protocol::escape;

/// Owed mail came after the time-out, and before as long again had passed.
pub(crate) const TOO_SLOW: &str = "the runtime took longer than --reply-timeout to start a turn with the mail that it \
                                   owed. If it is only slow, give it a longer one";

/// Why a run on a driver has no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct DriverError {
    /// What went wrong, and what to look at.
    pub problem: String,
    /// The start of the line that the driver wrote, if one is at fault.
    pub line: Option<String>,
    /// The end of its standard error.
    pub stderr: Option<String>,
}

impl DriverError {
    /// An error with nothing to quote.
    pub fn new(problem: impl ToString) -> Self {
        Self { problem: problem.to_string(), line: None, stderr: None }
    }
}

impl fmt::Display for DriverError {
    /// Safe for a terminal, whatever the driver wrote.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", escape(&self.problem))?;
        if let Some(line) = &self.line {
            write!(f, "\n  it wrote: {}", escape(line))?;
        }
        if let Some(stderr) = &self.stderr {
            write!(f, "\n  its standard error ends:")?;
            stderr.lines().try_for_each(|line| write!(f, "\n    {}", escape(line)))?;
        }
        Ok(())
    }
}

/// Why a call has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    /// The runtime has no such call. Only `abort` and `at_rest` can be answered so.
    #[error("the driver does not support the call")]
    Unsupported,
    /// The harness ended the driver first. The call may have counted.
    #[error("the driver was ended before it answered")]
    CutOff,
    /// The driver failed, at this call or another.
    #[error(transparent)]
    Failed(#[from] DriverError),
}

impl From<CallError> for DriverError {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Failed(error) => error,
            other => Self::new(other),
        }
    }
}
