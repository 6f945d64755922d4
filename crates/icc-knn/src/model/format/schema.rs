//! The records of a schema that every format shares.

record!(struct Schema for icc_table::Schema {
    features: Vec<Field>,
    label: Option<Field>,
    identifier: Option<Field>,
    front_end: Option<FrontEnd>,
    names: Vec<String>,
    spelling: Spelling,
});
record!(struct Field for icc_table::Field { name: String, kind: Kind, index: usize });
record!(enum Kind for icc_table::Kind { Number, Date, Category, Label, Verbatim });
record!(enum FrontEnd for icc_table::FrontEnd { Octagon, Pixels });
record!(struct Spelling for icc_table::Spelling {
    decimal: Option<Decimal>,
    date_order: Option<DateOrder>,
    missing: Vec<String>,
});
record!(enum Decimal for icc_table::Decimal { Point, Comma });
record!(enum DateOrder for icc_table::DateOrder { DayFirst, MonthFirst });
