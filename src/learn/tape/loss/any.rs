//! A loss of any type.

use super::block::Loss;
use super::kind::StandardLoss;
use alloc::boxed::Box;
use core::any::Any;

/// A loss, which knows whether it is a standard one. The tape checks the targets of those, and has
/// further closed forms for them.
pub(crate) struct AnyLoss {
    loss: Box<dyn Loss>,
    pub standard: Option<StandardLoss>,
}

impl AnyLoss {
    pub(crate) fn new(loss: impl Loss + 'static) -> Self {
        let standard = (&loss as &dyn Any).downcast_ref().copied();
        Self { loss: Box::new(loss), standard }
    }
}

impl core::ops::Deref for AnyLoss {
    type Target = dyn Loss;

    fn deref(&self) -> &Self::Target {
        &*self.loss
    }
}
