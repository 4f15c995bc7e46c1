//! The two curves on which graviola is much faster than ring: P-384, with which Let's Encrypt
//! signs, and X25519.

use rustls::NamedGroup;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::alg_id;

use super::Algorithm;

/// Puts graviola's in the place of the provider's own, if this processor can run them. The set of
/// algorithms stays the same.
pub(super) fn prefer(provider: &mut CryptoProvider) {
    if !graviola::util::is_cpu_supported() {
        return;
    }
    for group in &mut provider.kx_groups {
        match group.name() {
            NamedGroup::X25519 => *group = &rustls_graviola::kx::X25519,
            NamedGroup::secp384r1 => *group = &rustls_graviola::kx::P384,
            _ => {}
        }
    }
    let algorithms = &mut provider.signature_verification_algorithms;
    algorithms.all = with_fast_p384(algorithms.all);
    let by_scheme = algorithms
        .mapping
        .iter()
        .map(|&(scheme, ways)| (scheme, with_fast_p384(ways)));
    algorithms.mapping = by_scheme.collect::<Vec<_>>().leak();
}

fn with_fast_p384(algorithms: &[Algorithm]) -> &'static [Algorithm] {
    let fast = rustls_graviola::default_provider().signature_verification_algorithms;
    let ids_of =
        |algorithm: Algorithm| (algorithm.public_key_alg_id(), algorithm.signature_alg_id());
    let mut algorithms = algorithms.to_vec();
    for algorithm in &mut algorithms {
        if algorithm.public_key_alg_id() == alg_id::ECDSA_P384
            && let Some(&same) = fast
                .all
                .iter()
                .find(|&&other| ids_of(other) == ids_of(*algorithm))
        {
            *algorithm = same;
        }
    }
    algorithms.leak()
}
