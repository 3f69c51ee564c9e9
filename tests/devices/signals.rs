//! From a table of samples to windows, and from a stream of samples to the same windows.

use certinet::audit::Verifier;
use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{
    BatchEngine, Engine, Features, Field, Model, Predictor, Quantization, Row, Stream, Trainer,
    WarningKind,
};
use std::fmt::Write;

/// A motor's two channels. A worn one shakes faster, with the same strength.
fn sample(recording: usize, at: usize) -> [f32; 2] {
    let noise =
        |salt: usize| ((recording * 1000 + at + salt) as f64 * 12.9898).sin() * 43_758.5 % 0.3;
    let phase = at as f64 * [0.5, 1.7][recording % 2] + recording as f64;
    [(phase.sin() + noise(0)) as f32, (9.8 + noise(500)) as f32]
}

/// Recordings of 70 samples, two from each motor.
fn table(recordings: usize) -> String {
    let mut text = "motor,run,x,z,state\n".to_owned();
    for (recording, at) in (0..recordings * 70).map(|row| (row / 70, row % 70)) {
        let ([x, z], state) = (sample(recording, at), ["fine", "worn"][recording % 2]);
        writeln!(text, "m{},{},{x},{z},{state}", recording / 2, recording).unwrap();
    }
    text
}

fn reader() -> Reader {
    Reader::new().window(24).hop(20).recording("run")
}

fn read(reader: Reader, text: &str) -> certinet::data::Dataset {
    reader.read_from("samples.csv", text.as_bytes()).unwrap()
}

fn values(data: &Dataset) -> Vec<Vec<f32>> {
    let of = |row| match data.row(row, &mut Vec::new()) {
        Row::Numbers(values) => values.to_vec(),
        other => panic!("{other:?}"),
    };
    (0..data.len()).map(of).collect()
}

fn trained(trainer: Trainer) -> Model {
    trainer.epochs(15).draws(5).train(&read(reader().group("motor"), &table(60))).unwrap().model
}

#[test]
fn windows_stay_within_recordings_and_come_in_groups() {
    for (hop, starts) in [(20, &[0, 20, 40][..]), (46, &[0, 46]), (47, &[0])] {
        let data = read(reader().hop(hop).ignore(["motor"]), &table(4));
        let window = |recording, start: usize| {
            (start..start + 24).flat_map(|at| sample(recording, at)).collect()
        };
        let expected: Vec<Vec<f32>> =
            (0..4).flat_map(|run| starts.iter().map(move |&start| window(run, start))).collect();
        assert_eq!((values(&data), data.units()), (expected, 4));
        assert_eq!(
            (data.target(starts.len()), data.place(0)),
            (Field::Text("worn"), "samples.csv, line 25".into())
        );
    }
    let by_motor = read(reader().group("motor"), &table(4));
    assert_eq!((by_motor.len(), by_motor.units()), (12, 2));
    assert!(by_motor.layout().channel_names().eq(["x", "z"]));
}

#[test]
fn labels_and_groups_may_come_beside_the_samples() {
    let names = ["x", "z"];
    let field = |row: usize, at: usize| Field::Number(sample(row / 70, row % 70)[at].into());
    let runs = || (0..280).map(|row| row / 70);
    let reader = Reader::new().window(24).hop(20).group_values(runs().map(|run| run.to_string()));
    let reader = reader.label_values(runs().map(|run| ["fine", "worn"][run % 2]));
    let data = reader.read_fields("samples", &names, 280, field).unwrap();
    assert_eq!(values(&data), values(&read(self::reader().ignore(["motor"]), &table(4))));
    assert_eq!((data.units(), data.target(3)), (4, Field::Text("worn")));
}

#[test]
fn what_is_no_table_of_samples_is_refused() {
    let clocked: String = (0..99).map(|at| format!("{},{at},{},a\n", at / 50, at % 7)).collect();
    for (reader, text, cause) in [
        (Reader::new().window(24), table(2), "counts recordings or groups"),
        (reader(), table(2), "line 2, column \"motor\": a sample must be a number"),
        (reader().group("motor").window(71), table(2), "no recording has the 71 samples"),
        (
            reader().group("motor"),
            table(2) + "m0,1,,9.8,worn\n",
            "line 142, column \"x\": a sample is missing",
        ),
        (reader(), format!("run,t,x,state\n{clocked}"), "column \"t\" only ever rises"),
    ] {
        let message = reader.read_from("samples.csv", text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_certificate_counts_groups_and_verifies() {
    let text = table(60);
    let trained =
        Trainer::new().epochs(15).draws(5).train(&read(reader().group("motor"), &text)).unwrap();
    assert_eq!((trained.certificate.is_grouped(), trained.certificate.rows()), (true, 15));
    assert!(trained.typed_warnings.iter().any(|own| own.kind() == WarningKind::FewGroups));
    let again = read(Verifier::reader(&trained.model).unwrap(), &text);
    assert!(Verifier::new(1).retrain(true).verify(&trained.model, &again).unwrap().stands());
    let predictions =
        BatchEngine::new(&trained.model, 1).predict(&again, Predictor::MeanWeights).unwrap();
    assert!(predictions.score(&again).unwrap().classification.unwrap().error < 0.05);
}

/// Reversing time changes no feature of the spectrum, and with a symmetric wave no statistic.
#[test]
fn the_priors_rows_choose_between_spectrum_and_convolutions() {
    let choice = |shape: fn(usize, bool) -> f32| {
        let mut text = "run,x,state\n".to_owned();
        for (run, at) in (0..300 * 24).map(|row| (row / 24, row % 24)) {
            let x = shape(at + run / 2, run % 2 == 0) + sample(run, at)[1];
            writeln!(text, "{run},{x},{}", run % 2).unwrap();
        }
        Trainer::new().epochs(1).draws(1).train(&read(reader(), &text)).unwrap().summary
    };
    let saw = choice(|at, rises| {
        (at % 6) as f32 * if rises { 1.0 } else { -1.0 } + if rises { 0.0 } else { 5.0 }
    });
    assert!(saw.contains("waveform features"), "{saw}");
    let pitch = choice(|at, is_low| (at as f32 * if is_low { 0.5 } else { 1.7 }).sin());
    assert!(pitch.contains("spectral features"), "{pitch}");
}

#[test]
fn chunks_and_streams_give_the_windows_of_training() {
    for hop in [20, 30] {
        let data = read(reader().hop(hop).group("motor"), &table(12));
        let model = Trainer::new()
            .features(Features::Spectral)
            .epochs(1)
            .draws(1)
            .train(&data)
            .unwrap()
            .model;
        let (view, text) = (model.view(), table(12));
        let chunks = Reader::new()
            .aligned_to(&view.layout())
            .chunks_from("new", text.as_bytes(), 1)
            .unwrap();
        assert_eq!(
            chunks.flat_map(|chunk| values(&chunk.unwrap())).collect::<Vec<_>>(),
            values(&data)
        );

        let (mut buffer, mut windows) = ([0.0; 48], Vec::new());
        let mut stream = Stream::new(&view, &mut buffer).unwrap();
        for recording in 0..12 {
            stream.restart();
            (0..70).for_each(|at| {
                windows.extend(stream.push(&sample(recording, at)).unwrap().map(<[f32]>::to_vec))
            });
        }
        assert_eq!(windows, values(&data));
    }
}

#[test]
fn a_stream_in_c_gives_the_engines_answers() {
    for (trainer, kind, convert) in [
        (Trainer::new().features(Features::Spectral), "float", ""),
        (Trainer::new().features(Features::Waveform), "float", ""),
        (Trainer::new().quantize(Quantization::Integer), "int16_t", "m_reading"),
    ] {
        let model = trained(trainer);
        let samples: Vec<_> = (0..20 * 70).map(|at| sample(100 + at / 70, at % 70)).collect();
        let (view, mut buffer) = (model.view(), [0.0; 48]);
        let mut scratch = vec![0.0; Engine::scratch_len(&view)];
        let (mut engine, mut stream) = (
            Engine::new(&view, 0, &mut scratch).unwrap(),
            Stream::new(&view, &mut buffer).unwrap(),
        );
        let mut expected = "0:".to_owned();
        for sample in &samples {
            if let Some(window) = stream.push(sample).unwrap() {
                expected += &engine
                    .predict(window, Predictor::MeanWeights)
                    .unwrap()
                    .class()
                    .unwrap()
                    .index
                    .to_string();
            }
        }
        let listed: String = samples.iter().map(|[x, z]| format!("{{{x:?}f, {z:?}f}},")).collect();
        let value = |at: usize| match convert {
            "" => format!("all[i][{at}]"),
            _ => format!("{convert}(all[i][{at}], m_units + {at})"),
        };
        let body = format!(
            r#"static const float all[][2] = {{{listed}}};
            static m_stream stream;
            printf("%d:", (int)m_self_test());
            for (int i = 0; i < 1400; i++) {{
                {kind} sample[2] = {{{}, {}}};
                int answer = (int)m_push(&stream, sample);
                if (answer != M_WAITING) printf("%d", answer);
            }}"#,
            value(0),
            value(1)
        );
        assert_eq!(crate::c::run(&[model.export_c("m").unwrap().as_str()], &body), expected);
        assert!(expected.contains("111"), "{expected}");
    }
}
