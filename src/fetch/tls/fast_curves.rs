//! The two operations in which graviola is much faster than ring: checking a signature on P-384,
//! which Let's Encrypt's intermediates use, and X25519.

use rustls::NamedGroup;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{SignatureVerificationAlgorithm, alg_id};

/// Puts graviola's in the place of the provider's own, if this processor can run them. The set of
/// algorithms stays the same.
pub(super) fn prefer(provider: &mut CryptoProvider) {
    if !graviola::util::is_cpu_supported() {
        return;
    }
    for group in &mut provider.kx_groups {
        if group.name() == NamedGroup::X25519 {
            *group = &rustls_graviola::kx::X25519;
        }
    }

    let fast = rustls_graviola::default_provider().signature_verification_algorithms;
    let ids_of = |algorithm: &dyn SignatureVerificationAlgorithm| {
        (algorithm.public_key_alg_id(), algorithm.signature_alg_id())
    };
    let mut algorithms = provider.signature_verification_algorithms.all.to_vec();
    for algorithm in &mut algorithms {
        if algorithm.public_key_alg_id() == alg_id::ECDSA_P384
            && let Some(same) = fast
                .all
                .iter()
                .find(|&&it| ids_of(it) == ids_of(*algorithm))
        {
            *algorithm = *same;
        }
    }
    provider.signature_verification_algorithms.all = algorithms.leak();
}
