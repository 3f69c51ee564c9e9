//! A program links the code that its model needs, and refuses a model that needs more.

use crate::{machine, machines, predict, trainer};
use certinet::data::Dataset;
use certinet::{
    Capabilities, Features, Field, Model, ModelError, ModelView, Quantization, Weights,
};

/// Models of many kinds, each with a row, and whether it is one of the usual kinds.
fn models() -> Vec<(Model, Vec<Field<'static>>, bool)> {
    let (trainer, machines) = (trainer().epochs(1).draws(1), machines());
    let pixels: Vec<_> = (0..16 * 200).map(|at: usize| (at * at % 251) as u8).collect();
    let labels: Vec<_> = (0..200).map(|image| image % 2).collect();
    let images = Dataset::images(&pixels, [4, 4, 1], &labels).unwrap();
    let (row, image) = (machine(1)[..3].to_vec(), (0..16).map(|at| Field::Number(at.into())));
    let fixed = trainer.clone().weights(Weights::Fixed);
    let all = [
        (fixed.clone(), &machines, row.clone(), true),
        (trainer.clone().body("7,res".parse().unwrap()), &machines, row.clone(), true),
        (
            fixed.clone().body("conv2x2,pool2".parse().unwrap()),
            &images,
            image.clone().collect(),
            true,
        ),
        (fixed.features(Features::Spectral), &images, image.collect(), false),
        (trainer.quantize(Quantization::Integer), &machines, row, false),
    ];
    let trained = |(trainer, data, row, is_usual): (certinet::Trainer, _, _, _)| {
        let model = trainer.copies(certinet::data::Copies::Keep).train(data).unwrap().model;
        (model.export(), row, is_usual)
    };
    all.into_iter().map(trained).collect()
}

#[test]
fn each_model_runs_on_what_it_says_it_needs() {
    let models = models();
    let least = Capabilities::needed_by(models[0].0.as_bytes());
    for (at, (model, row, is_usual)) in models.iter().enumerate() {
        let (bytes, row) = (model.as_bytes(), &row[..]);
        let needed = Capabilities::needed_by(bytes);
        let view = ModelView::with_capabilities(bytes, &needed).unwrap();
        assert_eq!(predict(&view, row).unwrap(), predict(&model.view(), row).unwrap());

        let refusal = |capabilities| ModelView::with_capabilities(bytes, &capabilities).err();
        assert_eq!(refusal(least), (at > 0).then_some(ModelError::MissingCapability));
        assert_eq!(refusal(Capabilities::USUAL).is_none(), *is_usual);
        assert_eq!(refusal(least.and(needed)), None);
    }
}
