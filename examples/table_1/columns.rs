//! The ten columns: how each is trained and measured, and what the paper reports for it.

use crate::results::{Outcome, Run, Setting};
use certinet::bound::{CATONI_ALPHA, catoni, catoni_lambda};
use certinet::data::Dataset;
use certinet::estimator::{Reinforce, Tree};
use certinet::{
    Activation, Annealing, BatchEngine, Body, Compute, InstructionSet, Objective, Predictor,
    Recipe, Trainer, Weights,
};
use std::error::Error;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Mlp,
    Pbg,
    Reinforce,
    FixLambda,
    OptimLambda,
}

pub struct Column {
    pub name: &'static str,
    method: Method,
    activation: Activation,
    /// Far cheaper than the paper's 200 epochs.
    pub usual: Setting,
    /// The paper's training loss, test error and bound, in per cent.
    pub paper: [&'static str; 3],
}

const fn column(
    name: &'static str,
    (method, activation): (Method, Activation),
    (epochs, samples, rate): (usize, usize, f32),
    paper: [&'static str; 3],
) -> Column {
    Column {
        name,
        method,
        activation,
        usual: Setting { epochs, samples, rate, annealing: Annealing::Cosine },
        paper,
    }
}

pub const COLUMNS: [Column; 10] = {
    use Activation::{Relu, Sigmoid, Sign};
    use Method::{FixLambda, Mlp, OptimLambda, Pbg, Reinforce};
    [
        column("mlp", (Mlp, Relu), (60, 1, 0.001), ["0.78", "1.82", "–"]),
        column("pbg", (Pbg, Sign), (20, 1, 0.02), ["8.72", "5.26", "40.8"]),
        column("reinforce-sign", (Reinforce, Sign), (40, 10, 0.1), ["26.0", "25.4", "100"]),
        column("reinforce-relu", (Reinforce, Relu), (40, 10, 0.1), ["18.6", "17.9", "100"]),
        column("fix-sign", (FixLambda, Sign), (80, 10, 0.015), ["8.77", "8.73", "21.7"]),
        column("fix-sigmoid", (FixLambda, Sigmoid), (100, 4, 0.02), ["7.60", "7.88", "18.8"]),
        column("fix-relu", (FixLambda, Relu), (60, 2, 0.01), ["6.35", "6.51", "15.5"]),
        column("optim-sign", (OptimLambda, Sign), (40, 10, 0.02), ["6.71", "6.85", "22.6"]),
        column("optim-sigmoid", (OptimLambda, Sigmoid), (80, 2, 0.02), ["6.47", "6.84", "19.3"]),
        column("optim-relu", (OptimLambda, Relu), (60, 2, 0.01), ["5.41", "5.61", "16.0"]),
    ]
};

/// PBGNet answers with the sign of its mean output, which a large vote approaches.
const VOTE: Predictor = Predictor::Vote { draws: 1001 };
/// So large that the divergence's gradient is lost in the rounding of the loss's.
const NO_REGULARISATION: f64 = 1e20;

impl Column {
    /// Whether the number of samples makes any difference.
    pub fn is_stochastic(&self) -> bool {
        self.method != Method::Mlp
    }

    fn trainer(&self, run: &Run) -> Trainer {
        let trainer = Trainer::new()
            .recipe(Recipe::Paper)
            .positive(5..=9)
            .activation(self.activation)
            .seed(run.seed)
            .epochs(run.setting.epochs)
            .samples(run.setting.samples)
            .learning_rate(run.setting.rate)
            .annealing(run.setting.annealing);
        match self.method {
            // Every model gets a certificate, so this one holds 600 rows out.
            Method::Mlp => (trainer.weights(Weights::Fixed).output_activation(Activation::Tanh))
                .lambda(NO_REGULARISATION)
                .predictor(Predictor::MeanWeights)
                .prior_fraction(0.99),
            Method::Pbg => (trainer.estimator(Tree::new()).body(Body::dense(&[100])))
                .objective(Objective::OptimLambda)
                .predictor(VOTE),
            Method::Reinforce => trainer.estimator(Reinforce::shared()),
            Method::FixLambda => trainer.objective(Objective::FixLambda),
            Method::OptimLambda => trainer.objective(Objective::OptimLambda),
        }
    }

    /// Trains and certifies on one thread.
    pub fn measure(
        &self,
        run: &Run,
        [train, test]: &[Dataset; 2],
    ) -> Result<Outcome, Box<dyn Error>> {
        let compute = Compute::new(InstructionSet::best(), 1)?;
        let trained = self.trainer(run).compute(&compute).train(train)?;
        let certificate = trained.certificate;
        let mut engine = BatchEngine::new(&trained.model, run.seed);
        engine = engine.compute(&compute);
        let score = engine
            .predict(test, certificate.predictor())?
            .score(test)?
            .classification
            .ok_or("not a classifier")?;
        let (loss, kl, bound) = match certificate.kl() {
            // Theorem 2 at the estimated loss, which pays nothing for the estimate's noise.
            Some(kl) => {
                let (loss, rows) = (certificate.empirical_error(), certificate.rows());
                let lambda = catoni_lambda(loss, kl, rows, certificate.delta(), CATONI_ALPHA)?;
                let bound = catoni(loss, kl, rows, certificate.delta(), lambda, CATONI_ALPHA)?;
                (loss, kl, if self.method == Method::Pbg { (2.0 * bound).min(1.0) } else { bound })
            }
            None => {
                let last = trained.model.view().epochs().pop().ok_or("no epochs")?;
                (last.loss.into(), f64::NAN, f64::NAN)
            }
        };
        Ok(Outcome { loss, test_error: score.error, kl, bound, certificate: certificate.bound() })
    }
}
