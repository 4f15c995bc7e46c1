#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| xfn_crawl::fuzzing::microformats(bytes));
