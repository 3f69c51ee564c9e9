//! `import`. `tests/import` compares each operator with ONNX Runtime.

use crate::onnx::{Graph, NAMES, raw, rule};
use crate::support::{Folder, number};
use certinet::Importer;

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, flags: &str, cause: &str) {
    let folder = Folder::new();
    folder.write("net.onnx", file);
    folder.run(&format!("import net.onnx -o model {flags}")).assert_refused(cause);
    assert!(!folder.path("model").exists());
}

#[test]
fn a_network_goes_from_its_file_to_a_verified_certificate() {
    let folder = Folder::new();
    folder.write("net.onnx", rule(0.0));
    for flags in ["", "--quantize int8"] {
        let imported = folder.run(&format!("import net.onnx -o imported {NAMES} {flags}"));
        assert!(imported.text().contains("no certificate"), "{imported:#?}");
        folder.run("verify imported data.csv").assert_refused("no certificate");

        let certificate =
            &folder.run("certify imported data.csv -o model --json").json()["certificate"];
        assert_eq!(
            (&certificate["rows"], &certificate["trained_elsewhere"]),
            (&400.into(), &true.into())
        );
        assert!(number(&certificate["bound"]) < 0.1, "{certificate}");
        assert!(folder.run("verify model data.csv").text().contains("never saw"));
        folder.run("export model -o device").text();
        assert_eq!(
            folder.run("predict device data.csv").text(),
            folder.run("predict model data.csv").text()
        );
        folder.run("export model -o device.h").text();
    }
}

#[test]
fn columns_are_scaled_as_told_however_far_their_values_and_none_may_be_missing() {
    let folder = Folder::new();
    let graph = Graph::new(&[2]).weights("w", &[2, 1], &[3.0, 0.5]).node("y = MatMul x w", &[]);
    folder.write("net.onnx", graph.file());
    let flags = "--columns a,b --divisor 2 --mean 500000000,-1 --std 0.5,4";
    assert!(folder.run(&format!("import net.onnx -o model {flags}")).stderr.contains("--regress"));
    folder.write("rows.csv", "b,a\n798,1000000002\n");
    assert_eq!(folder.run("predict model rows.csv").rows()[0][0], "56.0");
    folder.write("rows.csv", "b,a\n,1\n");
    folder.run("predict model rows.csv").assert_refused("line 2");
}

#[test]
fn every_unsupported_operator_is_named_in_one_message() {
    let graph = Graph::new(&[2]).node("a = LSTM x", &[]).node("b = Relu a", &[]);
    let graph = graph.node("c = Einsum b", &[]).node("y = LSTM c", &[]);
    assert_refused(graph.file(), "", r#"not supported: "Einsum", "LSTM";"#);
}

#[test]
fn what_a_model_cannot_compute_is_refused_with_its_place() {
    let image = || Graph::new(&[1, 6, 6]);
    let dilated = [("kernel_shape", &[2_i64, 2][..]), ("dilations", &[2, 2])];
    for (graph, cause) in [
        (image().node("y = MaxPool x", &dilated), "node 1, MaxPool \"\": dilated"),
        (image().node("y = Relu x", &[("later", &[1])]), "attribute \"later\""),
        (image().node("y = Relu x", &[]), "one for each class"),
        (image().node("y = ReduceMean x", &[("axes", &[0])]), "mixes the rows"),
        (Graph::new(&[3]).node("p = Softmax x", &[]).node("y = Relu p", &[]), "must end"),
        (
            Graph::new(&[1]).weights("w", &[1, 2], &[1.0, f32::NAN]).node("y = MatMul x w", &[]),
            "not a number",
        ),
        (
            Graph::new(&[1]).weights("w", &[1, 2], &[1.0]).node("y = MatMul x w", &[]),
            "takes 8 bytes",
        ),
        (Graph::new(&[-1]).node("y = Relu x", &[]), "first axis"),
    ] {
        assert_refused(graph.file(), "", cause);
    }
    for (flags, cause) in [
        ("--classes a,b,c", "--classes lists 3 labels"),
        ("--columns a", "--columns lists 1 names"),
        ("--mean 1,2,3", "--mean takes one number"),
        ("--std 0", "--std takes positive"),
        ("--regress", "--regress takes one plain output"),
    ] {
        assert_refused(rule(0.0), flags, cause);
    }
}

#[test]
fn an_operator_that_an_early_set_would_train_with_is_refused() {
    let graph = |line| Graph::new(&[2]).weights("s", &[2], &[1.0, 2.0]).node(line, &[]);
    for line in ["y = BatchNormalization x s s s s", "y = Dropout x", "y = PRelu x s"] {
        Importer::new().import_bytes(&graph(line).file_of(7)).unwrap();
        assert_refused(graph(line).file_of(6), "", "from operator set 7 on");
    }
    let training = graph("y,mean,variance = BatchNormalization x s s s s");
    assert_refused(training.file_of(9), "", "training mode");
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let file = rule(0.0);
    for len in 0..file.len() {
        let error = Importer::new().import_bytes(&file[..len]).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{len}: {error}");
    }
}

#[test]
fn no_changed_byte_causes_a_panic() {
    let window = [("kernel_shape", &[2_i64, 2][..]), ("pads", &[1, 0, 1, 0]), ("strides", &[2, 2])];
    let graph = Graph::new(&[1, 4, 4]).weights("w", &[2, 1, 2, 2], &[0.5; 8]);
    let graph = graph.node("c = Conv x w", &window).node("p = AveragePool c", &window);
    let file = graph.node("y = ReduceMax p", &[("axes", &[2, 3])]).file();
    Importer::new().import_bytes(&file).unwrap();
    let changed = |(at, byte)| [&file[..at], &[byte], &file[at + 1..]].concat();
    let changes = (0..file.len()).flat_map(|at| [0, 1, 3, 0x7F].map(|byte| (at, byte)));
    let refused = changes.map(changed).filter(|file| Importer::new().import_bytes(file).is_err());
    assert!(refused.count() > file.len());
}

#[test]
fn what_is_too_large_is_refused_before_it_is_made() {
    assert_refused(Graph::new(&[3, 3000, 3000]).node("y = Relu x", &[]).file(), "", "limit");
    let graph = Graph::new(&[2]).weights_in("w", &[1 << 40, 1 << 40], "data.csv", 0);
    assert_refused(graph.file(), "", "limit");
    let graph = Graph::new(&[2]).node("y = Pad x", &[("pads", &[60_000; 4])]);
    assert_refused(graph.file(), "", "limit");

    let folder = Folder::new();
    std::fs::File::create(folder.path("net.onnx")).unwrap().set_len(3 << 30).unwrap();
    folder.run("import net.onnx -o model").assert_refused("larger than the limit");
}

#[test]
fn weights_beside_a_file_are_read_from_its_own_folder_alone() {
    let folder = Folder::new();
    let weights = raw(&[9.0, 2.0, 3.0]);
    folder.write("net/weights", &weights);
    folder.write("outside", &weights);
    let import = |file: &str, offset, output: &str| {
        let graph = Graph::new(&[2]).weights_in("w", &[2, 1], file, offset);
        folder.write("net/net.onnx", graph.node("y = MatMul x w", &[]).file());
        folder.run(&format!("import net/net.onnx --columns a,b -o {output}"))
    };
    import("weights", 4, "model").text();
    folder.write("rows.csv", "a,b\n10,100\n");
    assert_eq!(folder.run("predict model rows.csv").rows()[0][0], "320.0");

    import("weights", 8, "model").assert_refused("is cut short");
    import("absent", 0, "model").assert_refused("cannot read its weights in \"absent\"");
    import("weights", 4, "net/weights").assert_refused("would overwrite");
    let not_inside = "not a file in the network's folder";
    import("../outside", 0, "model").assert_refused(not_inside);
    import(folder.path("outside").to_str().unwrap(), 0, "model").assert_refused(not_inside);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside", folder.path("net/link")).unwrap();
        import("link", 0, "model").assert_refused(not_inside);
    }
}
