//! Checking each certificate's signature once. Most hosts send one of a few intermediates.
//!
//! Only the arithmetic is saved: that this key signed these bytes. Names, dates, constraints and
//! the path to a root are checked for every connection.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use lru::LruCache;
use rustls::pki_types::{AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm};
use sha2::{Digest, Sha256};

use super::Algorithm;

/// Hosts' own certificates pass through too, and an intermediate must outlast them.
const CAPACITY: NonZeroUsize = NonZeroUsize::new(4096).unwrap();

/// rustls wants these for ever, so this is called once.
pub(super) fn remembering(algorithms: &[Algorithm]) -> &'static [Algorithm] {
    let mut wrapped: Vec<Algorithm> = Vec::new();
    for &algorithm in algorithms {
        wrapped.push(Box::leak(Box::new(Remembering::new(algorithm))));
    }
    wrapped.leak()
}

#[derive(Debug)]
struct Remembering {
    algorithm: Algorithm,
    /// The digests of the keys, messages and signatures that were valid.
    valid: Mutex<LruCache<[u8; 32], ()>>,
}

impl Remembering {
    fn new(algorithm: Algorithm) -> Self {
        Self {
            algorithm,
            valid: Mutex::new(LruCache::sparse(CAPACITY)),
        }
    }
}

impl SignatureVerificationAlgorithm for Remembering {
    fn verify_signature(
        &self,
        public_key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let mut digest = Sha256::new();
        for part in [public_key, message, signature] {
            // With its length, so that no byte can move from one part to the next.
            digest.update(part.len().to_le_bytes());
            digest.update(part);
        }
        let digest = digest.finalize().into();
        if self.valid.lock().unwrap().promote(&digest) {
            return Ok(());
        }
        self.algorithm
            .verify_signature(public_key, message, signature)?;
        self.valid.lock().unwrap().put(digest, ());
        Ok(())
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.signature_alg_id()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{KeyPair, SigningKey};
    use rustls::pki_types::alg_id;

    #[test]
    fn a_valid_signature_vouches_for_nothing_else() {
        let algorithms = super::super::PROVIDER.signature_verification_algorithms.all;
        let p384 = algorithms.iter().find(|algorithm| {
            algorithm.public_key_alg_id() == alg_id::ECDSA_P384
                && algorithm.signature_alg_id() == alg_id::ECDSA_SHA384
        });
        let is_valid = |key: &KeyPair, message: &[u8], signature: &[u8]| {
            let result = p384
                .unwrap()
                .verify_signature(key.public_key_raw(), message, signature);
            result.is_ok()
        };
        let new_key = || KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384).unwrap();
        let (key, stranger) = (new_key(), new_key());
        let signature = key.sign(b"ada").unwrap();
        // The second round meets what the first has left behind.
        for _ in 0..2 {
            assert!(is_valid(&key, b"ada", &signature));
            assert!(!is_valid(&key, b"eve", &signature));
            assert!(!is_valid(&stranger, b"ada", &signature));
            assert!(!is_valid(&key, b"ada", &stranger.sign(b"ada").unwrap()));
            assert!(!is_valid(&key, b"ad", &[b"a", &signature[..]].concat()));
        }
    }
}
