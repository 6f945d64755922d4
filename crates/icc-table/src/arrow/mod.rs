//! Arrow's typed arrays as columns, whether they come from a Parquet file or from memory.
