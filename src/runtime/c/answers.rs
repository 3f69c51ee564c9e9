//! The C functions that turn a network's outputs into the model's answer.

use super::arena::each;
use super::network;
use super::source::{CSource, FLOAT, FunctionBody};
use super::text::{comment, float};
use crate::runtime::certificate::{Predictor, RuleKind};
use crate::runtime::format::{ModelView, OutputMeaning};
use crate::runtime::graph::Weights;
use crate::runtime::infer::class_sums::PROBIT_AS_LOGIT;
use alloc::format;
use alloc::string::String;

/// A function that answers for a row, as its callers see it.
pub(super) struct Entry {
    /// What follows the model's prefix.
    pub name: String,
    pub predictor: Predictor,
    /// The parameters after the row, and the same as arguments.
    pub parameters: String,
    pub arguments: String,
}

impl Entry {
    /// The function that sets every weight to its mean.
    pub(super) fn of_means(model: &ModelView) -> Self {
        let (name, parameters, arguments) = match model.classes() {
            0 => ("predict", ", $_estimate *estimate", ", estimate"),
            _ if gives_sets(model) => ("predict_set", ", uint8_t *set", ", set"),
            _ => ("predict", "", ""),
        };
        let [name, parameters, arguments] = [name, parameters, arguments].map(String::from);
        Self { name, predictor: Predictor::MeanWeights, parameters, arguments }
    }

    /// The function that draws weights, if there are any to draw.
    pub(super) fn seeded(model: &ModelView) -> Option<Self> {
        let certified = model.certificate().map(|certificate| certificate.predictor());
        let plain = Self::of_means(model);
        is_stochastic(model).then(|| Self {
            name: format!("{}_seeded", plain.name),
            predictor: certified
                .filter(|&own| own != Predictor::MeanWeights)
                .unwrap_or(Predictor::Gibbs),
            parameters: format!(", const uint8_t *seed, uint64_t count{}", plain.parameters),
            arguments: format!(", seed, count{}", plain.arguments),
        })
    }

    /// The function that the certificate is about, or without one, the plain one.
    pub(super) fn certified(model: &ModelView) -> Self {
        let seeded = Self::seeded(model).filter(|entry| entry.is_certified(model));
        seeded.unwrap_or_else(|| Self::of_means(model))
    }

    pub(super) fn is_seeded(&self) -> bool {
        self.predictor != Predictor::MeanWeights
    }

    /// Without random weights, every predictor is the same function.
    pub(super) fn is_certified(&self, model: &ModelView) -> bool {
        model
            .certificate()
            .is_some_and(|own| own.predictor() == self.predictor || !is_stochastic(model))
    }

    /// Its comment and signature, for rows of this C type.
    pub(super) fn head(&self, model: &ModelView, suffix: &str, input: &str) -> String {
        let answer = match model.classes() {
            0 => "Writes the estimate and returns 0, or returns a negative code.",
            _ if gives_sets(model) => {
                "Writes 1 for each class in the row's set and 0 for each other. Returns the likeliest class, or a negative code."
            }
            _ => "Returns the row's class, or a negative code.",
        };
        let standing = match (self.is_certified(model), is_stochastic(model)) {
            (true, true) => format!(" It is {}, which is certified.", self.predictor),
            (false, true) => format!(" It is {}, which is NOT certified.", self.predictor),
            (_, false) => String::new(),
        };
        let seed = match self.is_seeded() {
            true => {
                " The seed has 32 random bytes, and count is the number of earlier predictions with it. Never use one pair of them twice."
            }
            false => "",
        };
        let Self { name, parameters, .. } = self;
        let comment = comment(&format!("{answer}{standing}{seed}"));
        let gap = if self.is_seeded() { ",\n        " } else { ", " };
        let parameters = parameters.replacen(", ", gap, 1);
        format!("{comment}\n$$_API int32_t $_{name}{suffix}(const {input} *inputs{parameters})")
    }
}

fn is_stochastic(model: &ModelView) -> bool {
    !model.is_integer()
        && model.nodes().any(|node| node.family().is_some_and(|family| family != Weights::Fixed))
}

pub(super) fn gives_sets(model: &ModelView) -> bool {
    model.decision_rule().is_some_and(|rule| rule.kind() == RuleKind::Sets)
}

/// Defines `outputs`, and a function for each [`Entry`].
pub(super) fn define(source: &mut CSource, model: &ModelView) {
    let mut lines = FunctionBody::default();
    preprocess(lines.declare(FLOAT, "features", model.preprocess.width()));
    lines.push("$_mean_pass(features, outputs);\nreturn $_all_finite(outputs, $$_OUTPUTS) ? 0 : $$_OVERFLOW;");
    let head = "/* Writes the last layer's outputs, with each weight at its mean. Returns 0, or a negative code. */\n\
        $$_API int32_t $_outputs(const float *inputs, float *outputs)";
    source.public(lines.under(head), lines.stack_bytes);
    for entry in [Entry::of_means(model)].into_iter().chain(Entry::seeded(model)) {
        network::define(source, model, entry.is_seeded());
        let lines = if model.classes() == 0 {
            estimate(model, &entry)
        } else {
            class(source, model, &entry)
        };
        source.public(lines.under(&entry.head(model, "", "float")), lines.stack_bytes);
    }
}

fn preprocess(lines: &mut FunctionBody) -> &mut FunctionBody {
    lines.push("int32_t code = $_preprocess(inputs, features);\nif (code < 0) return code;")
}

/// The size of the C type `noise`, and of the words that a batch of normal draws is made from.
const NOISE_BYTES: usize = 440 + 192 + 64;

/// Runs the passes that `entry` takes, each followed by `tally`. They write to `outputs`, and a
/// Gaussian last layer also to `means` and `variances`.
fn passes(
    lines: &mut FunctionBody,
    model: &ModelView,
    entry: &Entry,
    [outputs, means]: [&str; 2],
    tally: &str,
) {
    if !entry.is_seeded() {
        lines.push(format!(
            "int32_t code = $_outputs(inputs, {outputs});\nif (code < 0) return code;\n{tally}"
        ));
        return;
    }
    preprocess(lines.declare(FLOAT, "features", model.preprocess.width()));
    lines.push("$_noise noise;\n$_start_noise(&noise, seed, count);").stack_bytes += NOISE_BYTES;
    let pass = match network::has_gaussian_outputs(model) {
        true if tally.contains("variances") => {
            format!("float variances = $_random_pass(&noise, features, {outputs}, {means});")
        }
        true => format!("$_random_pass(&noise, features, {outputs}, {means});"),
        false => format!("$_random_pass(&noise, features, {outputs});"),
    };
    let draws = entry.predictor.draws();
    lines.push(format!(
        "for (uint32_t draw = 0; draw < {draws}u; draw++) {{\n{pass}\n\
         if (!$_all_finite({outputs}, $$_OUTPUTS)) return $$_OVERFLOW;\n{tally}\n}}"
    ));
}

fn class(source: &mut CSource, model: &ModelView, entry: &Entry) -> FunctionBody {
    let (mut lines, classes, mut tally) = (FunctionBody::default(), model.classes(), String::new());
    let is_gaussian = entry.is_seeded() && network::has_gaussian_outputs(model);
    let averages = matches!(entry.predictor, Predictor::Average { .. });
    let votes = !averages && entry.predictor.draws() > 1;
    let sums = averages || model.decision_rule().is_some();
    for (name, is_needed) in
        [("logits", true), ("means", is_gaussian), ("votes", votes), ("sums", sums)]
    {
        if is_needed {
            lines.declare(FLOAT, name, classes).push(format!("$_fill(0.0f, $$_CLASSES, {name});"));
        }
    }
    if votes {
        tally += "votes[$_largest(logits, $$_CLASSES)] += 1.0f;\n";
    }
    if sums && is_gaussian && model.likelihood == OutputMeaning::Margin {
        // A margin has no scale of its own, so it is measured against the last layer's noise.
        let share = float(if classes == 2 { 1.0 } else { 2.0 / classes as f32 });
        tally += &format!(
            "if (variances > 0.0f) $_add_softmax(means, {PROBIT_AS_LOGIT}f / $_sqrt({share} * variances), $$_CLASSES, sums);\nelse "
        );
    }
    if sums {
        tally += "$_add_softmax(logits, 1.0f, $$_CLASSES, sums);";
    }
    // A single output stands against 0.
    let places = if classes == 2 { ["logits + 1", "means + 1"] } else { ["logits", "means"] };
    passes(&mut lines, model, entry, places, tally.trim_end());
    let scores = if averages {
        "sums"
    } else if votes {
        "votes"
    } else {
        "logits"
    };
    if sums {
        lines.push("if (!$_all_finite(sums, $$_CLASSES)) return $$_OVERFLOW;");
    }
    let draws = float(entry.predictor.draws() as f32);
    let score = |class: &str| format!("$_log_odds(sums, {draws}, $$_CLASSES, {class})");
    // The least float that reaches a cut-off passes exactly the scores that the cut-off does.
    let cut_off = |exact: f64| {
        let near = exact.clamp(-1e3, 1e3) as f32;
        float(if f64::from(near) < exact { near.next_up() } else { near })
    };
    decide(source, &mut lines, model, scores, &score, (FLOAT, &cut_off));
    lines
}

/// Returns the largest of `scores`, or what the model's rule makes of each class's `score`.
pub(super) fn decide(
    source: &mut CSource,
    lines: &mut FunctionBody,
    model: &ModelView,
    scores: &str,
    score: &dyn Fn(&str) -> String,
    (kind, literal): ((&str, usize), &dyn Fn(f64) -> String),
) {
    let likeliest = format!("$_largest({scores}, $$_CLASSES)");
    let Some(rule) = model.decision_rule() else {
        lines.push(format!("return {likeliest};"));
        return;
    };
    let threshold = literal(rule.threshold_for(0));
    lines.push(match rule.kind() {
        RuleKind::Threshold => {
            let positive = rule.positive().unwrap_or(1);
            format!(
                "return {} >= {threshold} ? {positive} : {};",
                score(&format!("{positive}")),
                positive ^ 1
            )
        }
        RuleKind::Abstention => {
            format!(
                "int32_t best = {likeliest};\nreturn {} >= {threshold} ? best : $$_ABSTAINS;",
                score("best")
            )
        }
        RuleKind::Sets => {
            let cut_offs = source.array(
                kind,
                "cut_offs",
                (0..model.classes()).map(|class| literal(rule.threshold_for(class))),
            );
            format!(
                "{} {{\nset[i] = {} >= {cut_offs}[i];\n}}\nreturn {likeliest};",
                each("i", model.classes()),
                score("i")
            )
        }
    });
}

fn estimate(model: &ModelView, entry: &Entry) -> FunctionBody {
    let mut lines = FunctionBody::default();
    let is_gaussian = entry.is_seeded() && network::has_gaussian_outputs(model);
    lines.declare(FLOAT, "output", 1).declare(FLOAT, "means", is_gaussian.into());
    let noise = float(model.noise_deviation);
    if entry.is_seeded() {
        // Differences from the first draw keep the variance exact.
        lines.push("float first = 0.0f, sum = 0.0f, squares = 0.0f;");
        let tally = "if (draw == 0) first = output[0];\nsum += output[0] - first;\nsquares += (output[0] - first) * (output[0] - first);";
        passes(&mut lines, model, entry, ["output", "means"], tally);
        let draws = float(entry.predictor.draws() as f32);
        lines.push(format!(
            "float variance = squares / {draws} - (sum / {draws}) * (sum / {draws});\n\
             if (!$_is_finite(variance)) return $$_OVERFLOW;\n\
             float mean = first + sum / {draws};\n\
             float deviation = $_sqrt({noise} * {noise} + (variance > 0.0f ? variance : 0.0f));"
        ));
    } else {
        passes(
            &mut lines,
            model,
            entry,
            ["output", ""],
            &format!("float mean = output[0], deviation = {noise};"),
        );
    }
    let certificate = model.certificate().filter(|_| entry.is_certified(model));
    let (shift, scale) = (model.outcome.shift(), model.outcome.scale());
    let (reach, has_interval) =
        certificate.map_or((0.0, 0), |certificate| (certificate.half_width, 1));
    let confined = |field: &str| -> String {
        let ends = model.outcome.range().into_iter().zip(['<', '>']);
        let line = |(end, beyond): (f64, char)| {
            format!("if (estimate->{field} {beyond} {end:?}) estimate->{field} = {end:?};\n")
        };
        ends.filter(|(end, _)| end.is_finite()).map(line).collect()
    };
    let [mean, low, high] = ["mean", "low", "high"].map(confined);
    lines.push(format!(
        "estimate->mean = {shift:?} + {scale:?} * (double)mean;\n{mean}\
         estimate->deviation = {scale:?} * (double)deviation;\n\
         estimate->has_interval = {has_interval};\n\
         estimate->low = estimate->mean - {reach:?} * estimate->deviation;\n\
         estimate->high = estimate->mean + {reach:?} * estimate->deviation;\n\
         {low}{high}return 0;"
    ));
    lines
}
