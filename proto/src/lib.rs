//! The gRPC contract between a coordinator and its workers, and the file that lets a worker join.

mod convert;
mod join;

#[expect(missing_docs, clippy::allow_attributes, reason = "generated from skewlab.proto")]
mod generated {
    tonic::include_proto!("skewlab");
}

pub use convert::Malformed;
pub use generated::*;
pub use join::{JoinFile, SERVER_NAME};

/// The most bytes in a message: far more than one row of the widest data, or of the most
/// predictions.
pub const MAX_MESSAGE_BYTES: usize = 256 << 20;
const _: () =
    assert!(4 * study::MAX_PREDICTIONS_A_ROW * study::Prediction::BYTES < MAX_MESSAGE_BYTES);
