//! Small ONNX files, written field by field from the protobuf specification.

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

fn int(field: u64, value: i64) -> Vec<u8> {
    [varint(field << 3), varint(value as u64)].concat()
}

fn bytes(field: u64, contents: impl AsRef<[u8]>) -> Vec<u8> {
    let contents = contents.as_ref();
    [varint(field << 3 | 2), varint(contents.len() as u64), contents.into()].concat()
}

pub fn raw(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// A graph from `x` to `y`.
pub struct Graph(Vec<u8>);

impl Graph {
    /// Takes any number of rows of this shape.
    pub fn new(row: &[i64]) -> Self {
        let sizes = row.iter().flat_map(|&size| bytes(1, int(1, size)));
        let shape = [bytes(1, bytes(2, "rows")), sizes.collect()].concat();
        let floats = bytes(1, [int(1, 1), bytes(2, shape)].concat());
        Self(
            [bytes(11, [bytes(1, "x"), bytes(2, floats)].concat()), bytes(12, bytes(1, "y"))]
                .concat(),
        )
    }

    /// Adds a node, as in `y = Gemm x w` or `y,mask = Dropout x`, with attributes that are lists of whole numbers.
    pub fn node(mut self, line: &str, attributes: &[(&str, &[i64])]) -> Self {
        let words: Vec<_> = line.split(' ').collect();
        let mut node = bytes(4, words[2]);
        node.extend(words[0].split(',').flat_map(|output| bytes(2, output)));
        node.extend(words[3..].iter().flat_map(|input| bytes(1, input)));
        for (name, values) in attributes {
            let values = values.iter().flat_map(|&value| int(8, value));
            node.extend(bytes(5, [bytes(1, name), values.collect()].concat()));
        }
        self.0.extend(bytes(1, node));
        self
    }

    pub fn weights(self, name: &str, dims: &[i64], values: &[f32]) -> Self {
        self.tensor(name, dims, bytes(9, raw(values)))
    }

    /// Weights that start so many bytes into another file.
    pub fn weights_in(self, name: &str, dims: &[i64], file: &str, offset: usize) -> Self {
        let entry = |key, value| bytes(13, [bytes(1, key), bytes(2, value)].concat());
        let place = [entry("location", file), entry("offset", &offset.to_string()), int(14, 1)];
        self.tensor(name, dims, place.concat())
    }

    fn tensor(mut self, name: &str, dims: &[i64], contents: Vec<u8>) -> Self {
        let dims = dims.iter().flat_map(|&dim| int(1, dim)).collect();
        self.0.extend(bytes(5, [dims, int(2, 1), bytes(8, name), contents].concat()));
        self
    }

    pub fn file(self) -> Vec<u8> {
        self.file_of(17)
    }

    pub fn file_of(self, opset: i64) -> Vec<u8> {
        [int(1, 8), bytes(7, self.0), bytes(8, int(2, opset))].concat()
    }
}

/// For `size,load`: the second class if the load exceeds the size by more than `margin`.
pub fn rule(margin: f32) -> Vec<u8> {
    let graph = Graph::new(&[2]).weights("w", &[2, 2], &[1.0, -1.0, -1.0, 1.0]);
    let graph =
        graph.weights("b", &[2], &[1.0 + margin, 1.0 - margin]).weights("v", &[2, 1], &[-4.0, 4.0]);
    let graph = graph.node("h = Gemm x w b", &[]).node("a = LeakyRelu h", &[]);
    graph.node("z = MatMul a v", &[]).node("y = Sigmoid z", &[]).file()
}

/// The flags that name what [`rule`] reads and answers in the tests' table.
pub const NAMES: &str = "--columns size,load --target outcome --classes ok,fault";
