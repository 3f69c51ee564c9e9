//! A certified classifier behind plain WebAssembly exports, which `classifier.js` wraps.
//!
//! Bytes cross in both directions through one mailbox. A call that returns 0 leaves the reason there.

use certinet::{Certificate, Engine, InstructionSet, Model, Seed};
use std::cell::RefCell;
use std::error::Error;

thread_local! {
    static MAILBOX: RefCell<Vec<u8>> = RefCell::default();
    static CLASSIFIER: RefCell<Option<(Model, Certificate)>> = RefCell::default();
}

/// Makes the mailbox `len` bytes long, and returns where it is.
#[unsafe(no_mangle)]
pub extern "C" fn mailbox(len: usize) -> *mut u8 {
    MAILBOX.with_borrow_mut(|mailbox| {
        mailbox.resize(len, 0);
        mailbox.as_mut_ptr()
    })
}

/// The length of the last reply.
#[unsafe(no_mangle)]
pub extern "C" fn mailbox_len() -> usize {
    MAILBOX.with_borrow(Vec::len)
}

/// Takes a model file. The reply's lines are the instruction set, the certificate and the labels.
#[unsafe(no_mangle)]
pub extern "C" fn load() -> bool {
    exchange(|file| {
        let model = Model::from_bytes(file)?;
        let view = model.view();
        let certificate = view.certificate().ok_or("the model has no certificate")?;
        let mut lines = vec![InstructionSet::best().to_string(), certificate.to_string()];
        lines.extend((0..view.classes()).filter_map(|class| view.label(class)).map(String::from));
        CLASSIFIER.set(Some((model, certificate)));
        Ok(lines.join("\n"))
    })
}

/// Takes 32 fresh random bytes and then an image, and runs the certified predictor. The reply's
/// lines are the class, the entropy and each class's probability.
#[unsafe(no_mangle)]
pub extern "C" fn predict() -> bool {
    exchange(|request| {
        let (&entropy, pixels) = request.split_first_chunk::<32>().ok_or("the seed is missing")?;
        CLASSIFIER.with_borrow(|classifier| {
            let (model, certificate) = classifier.as_ref().ok_or("no model is loaded")?;
            let view = model.view();
            let mut scratch = vec![0.0; Engine::scratch_len(&view)];
            let mut engine = Engine::new(&view, Seed::from(entropy), &mut scratch)?;
            let prediction = engine.predict(pixels, certificate.predictor())?;
            let class = prediction.class().ok_or("the model is not a classifier")?;
            let mut lines = vec![class.index.to_string(), class.entropy.to_string()];
            lines.extend(class.probabilities.iter().map(f32::to_string));
            Ok(lines.join("\n"))
        })
    })
}

fn exchange(answer: impl FnOnce(&[u8]) -> Result<String, Box<dyn Error>>) -> bool {
    let reply = answer(&MAILBOX.take());
    let succeeded = reply.is_ok();
    MAILBOX.set(reply.unwrap_or_else(|error| error.to_string()).into_bytes());
    succeeded
}
