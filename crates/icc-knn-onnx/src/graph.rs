//! Builds a graph from expressions that read like arithmetic.

use std::{
    cell::{Cell, RefCell},
    ops,
};

use crate::proto::{self, Attribute, AttributeType, DataType, ValueInfo};

pub const ML_DOMAIN: &str = "ai.onnx.ml";

/// A graph in the making.
pub struct Graph {
    proto: RefCell<proto::Graph>,
    /// Begins the name of every inner value, and of no input.
    prefix: String,
    values: Cell<usize>,
}

/// A tensor in a graph.
#[derive(Clone, Copy)]
pub struct Value<'g> {
    pub graph: &'g Graph,
    name: Name<'g>,
}

#[derive(Clone, Copy)]
enum Name<'g> {
    Input(&'g str),
    Inner(usize),
}

/// The length of an axis. `None` is the number of rows or, on a later axis, any length.
pub type Axis = Option<usize>;

/// A type of number that a constant can hold.
pub trait Element: Copy {
    const TYPE: DataType;
    fn bytes(self) -> impl IntoIterator<Item = u8>;
}

macro_rules! element {
    ($($number:ty => $name:ident),*) => {$(
        impl Element for $number {
            const TYPE: DataType = DataType::$name;
            fn bytes(self) -> impl IntoIterator<Item = u8> {
                self.to_le_bytes()
            }
        }
    )*};
}
element!(f32 => Float, f64 => Double, i64 => Int64);

impl Graph {
    pub fn new(name: &str, inputs: &[String]) -> Self {
        let mut prefix = format!("{name}/");
        while inputs.iter().any(|input| input.starts_with(&prefix)) {
            prefix.push('/');
        }
        let proto = proto::Graph {
            name: name.into(),
            ..Default::default()
        };
        Self {
            proto: proto.into(),
            prefix,
            values: Cell::new(0),
        }
    }

    /// A graph for the body of a loop in this one.
    pub fn inner(&self, name: &str) -> Self {
        Self {
            prefix: format!("{}{name}/", self.prefix),
            ..Self::new(name, &[])
        }
    }

    pub fn finish(self) -> proto::Graph {
        self.proto.into_inner()
    }

    pub fn input<'g>(
        &'g self,
        name: &'g str,
        of: DataType,
        shape: &[Axis],
        doc: &str,
    ) -> Value<'g> {
        let doc_string = doc.into();
        self.proto.borrow_mut().input.push(ValueInfo {
            doc_string,
            ..declare(name.into(), of, shape)
        });
        let name = Name::Input(name);
        Value { graph: self, name }
    }

    /// An input whose name does not matter.
    pub fn parameter(&self, of: DataType, shape: &[Axis]) -> Value<'_> {
        let value = self.fresh();
        (self.proto.borrow_mut().input).push(declare(value.name(), of, shape));
        value
    }

    pub fn output(&self, name: Option<&str>, value: Value, of: DataType, shape: &[Axis]) {
        let name = name.map_or_else(|| self.fresh().name(), str::to_owned);
        self.push("Identity", &[value], vec![name.clone()], Vec::new());
        (self.proto.borrow_mut().output).push(declare(name, of, shape));
    }

    pub fn constant<T: Element>(&self, shape: &[usize], values: &[T]) -> Value<'_> {
        let value = self.fresh();
        self.proto.borrow_mut().initializer.push(proto::Tensor {
            dims: shape.iter().map(|&length| length as i64).collect(),
            data_type: T::TYPE as i32,
            name: value.name(),
            raw_data: values.iter().flat_map(|it| it.bytes()).collect(),
        });
        value
    }

    pub fn scalar<T: Element>(&self, value: T) -> Value<'_> {
        self.constant(&[], &[value])
    }

    pub fn vector<T: Element>(&self, values: impl IntoIterator<Item = T>) -> Value<'_> {
        let values = Vec::from_iter(values);
        self.constant(&[values.len()], &values)
    }

    pub fn matrix<T: Element>(&self, values: &[T], columns: usize) -> Value<'_> {
        self.constant(&[values.len() / columns, columns], values)
    }

    pub fn apply(&self, operator: &str, inputs: &[Value], attributes: Vec<Attribute>) -> Value<'_> {
        let value = self.fresh();
        let mut outputs = vec![value.name()];
        // Its positions are not needed, but must be named.
        outputs.extend((operator == "TopK").then(|| self.fresh().name()));
        self.push(operator, inputs, outputs, attributes);
        value
    }

    /// Matrices side by side.
    pub fn concat(&self, parts: &[Value]) -> Value<'_> {
        self.apply("Concat", parts, vec![int("axis", 1)])
    }

    fn push(&self, op: &str, inputs: &[Value], output: Vec<String>, attribute: Vec<Attribute>) {
        self.proto.borrow_mut().node.push(proto::Node {
            input: inputs.iter().map(Value::name).collect(),
            output,
            op_type: op.into(),
            attribute,
            domain: if op == "LabelEncoder" { ML_DOMAIN } else { "" }.into(),
        });
    }

    fn fresh(&self) -> Value<'_> {
        let name = Name::Inner(self.values.replace(self.values.get() + 1));
        Value { graph: self, name }
    }
}

impl Value<'_> {
    fn name(&self) -> String {
        match self.name {
            Name::Input(name) => name.to_owned(),
            Name::Inner(number) => format!("{}{number}", self.graph.prefix),
        }
    }

    /// The result of an operator that takes this and `others`.
    pub fn op(self, operator: &str, others: &[Self]) -> Self {
        (self.graph).apply(operator, &[&[self], others].concat(), Vec::new())
    }

    /// The result of an operator that takes this and some attributes.
    pub fn with(self, operator: &str, attributes: Vec<Attribute>) -> Self {
        self.graph.apply(operator, &[self], attributes)
    }

    pub fn cast(self, to: DataType) -> Self {
        self.with("Cast", vec![int("to", to as i64)])
    }

    pub fn clip<T: Element>(self, least: T, most: T) -> Self {
        self.op("Clip", &[self.graph.scalar(least), self.graph.scalar(most)])
    }

    /// `then` where this is true, and `otherwise` elsewhere.
    pub fn select(self, then: Self, otherwise: Self) -> Self {
        self.op("Where", &[then, otherwise])
    }

    pub fn columns(self, places: impl IntoIterator<Item = usize>) -> Self {
        let places = self.graph.vector(places.into_iter().map(|it| it as i64));
        (self.graph).apply("Gather", &[self, places], vec![int("axis", 1)])
    }

    /// The rows of this matrix at some `places`.
    pub fn rows_at(self, places: Self) -> Self {
        self.op("Gather", &[places])
    }

    /// One column as a vector.
    pub fn squeezed(self) -> Self {
        self.op("Squeeze", &[self.graph.vector([1_i64])])
    }

    /// Each row's sum, as one column.
    pub fn row_sums(self) -> Self {
        self.op("ReduceSum", &[self.graph.vector([1_i64])])
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl ops::$operator for Value<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.op(stringify!($operator), &[other])
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

fn declare(name: String, of: DataType, shape: &[Axis]) -> ValueInfo {
    let dimension = |(at, axis): (usize, &Axis)| proto::Dimension {
        dim_value: axis.map(|length| length as i64),
        dim_param: (axis.is_none() && at == 0).then(|| "rows".into()),
    };
    let tensor_type = proto::TensorType {
        elem_type: of as i32,
        shape: proto::Shape {
            dim: shape.iter().enumerate().map(dimension).collect(),
        },
    };
    ValueInfo {
        name,
        r#type: proto::Type { tensor_type },
        ..Default::default()
    }
}

fn attribute(name: &str, of: AttributeType) -> Attribute {
    Attribute {
        name: name.into(),
        r#type: of as i32,
        ..Default::default()
    }
}

pub fn int(name: &str, value: i64) -> Attribute {
    Attribute {
        i: Some(value),
        ..attribute(name, AttributeType::Int)
    }
}

pub fn ints(name: &str, values: impl IntoIterator<Item = usize>) -> Attribute {
    Attribute {
        ints: values.into_iter().map(|it| it as i64).collect(),
        ..attribute(name, AttributeType::Ints)
    }
}

pub fn strings(name: &str, strings: Vec<String>) -> Attribute {
    Attribute {
        strings,
        ..attribute(name, AttributeType::Strings)
    }
}

pub fn body(graph: Graph) -> Attribute {
    Attribute {
        g: Some(graph.finish()),
        ..attribute("body", AttributeType::Graph)
    }
}
