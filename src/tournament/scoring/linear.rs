//! The linear algebra of a rating fit, with every sum in a fixed order.

/// A symmetric positive definite matrix: a graph's Laplacian plus a constant diagonal.
pub struct Information {
    pub diagonal: Vec<f64>,
    /// Each puts minus its weight at two places off the diagonal.
    links: Vec<([u32; 2], f64)>,
}

impl Information {
    pub fn new(size: usize, ridge: f64, links: Vec<([u32; 2], f64)>) -> Information {
        let mut diagonal = vec![ridge; size];
        for &(ends, weight) in &links {
            ends.iter().for_each(|&end| diagonal[end as usize] += weight);
        }
        Information { diagonal, links }
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product: Vec<f64> = self.diagonal.iter().zip(vector).map(|(a, b)| a * b).collect();
        for &([a, b], weight) in &self.links {
            product[a as usize] -= weight * vector[b as usize];
            product[b as usize] -= weight * vector[a as usize];
        }
        product
    }

    /// The vector that this matrix turns into `target`, by preconditioned conjugate gradients.
    pub fn solve(&self, target: &[f64]) -> Vec<f64> {
        let scale = |vector: &[f64]| -> Vec<f64> {
            vector.iter().zip(&self.diagonal).map(|(value, diagonal)| value / diagonal).collect()
        };
        let mut solution = vec![0.0; target.len()];
        let mut residual = target.to_vec();
        let mut direction = scale(&residual);
        let mut size = dot(&residual, &direction);
        let small_enough = size * 1e-12;
        for _ in 0..2 * target.len() + 10 {
            if size <= small_enough {
                break;
            }
            let image = self.times(&direction);
            let step = size / dot(&direction, &image);
            add_scaled(&mut solution, step, &direction);
            add_scaled(&mut residual, -step, &image);
            let mut next = scale(&residual);
            let next_size = dot(&residual, &next);
            add_scaled(&mut next, next_size / size, &direction);
            (direction, size) = (next, next_size);
        }
        solution
    }

    pub fn inverse(&self) -> Inverse {
        let lower = self.cholesky();
        let column = |start: usize| {
            let mut column = Vec::with_capacity(lower.len() - start);
            for (index, row) in lower.iter().enumerate().skip(start) {
                let unit = f64::from(index == start);
                column.push((unit - dot(&row[start..index], &column)) / row[index]);
            }
            column
        };
        Inverse { columns: (0..lower.len()).map(column).collect() }
    }

    /// The rows of the lower triangular factor, each as far as its diagonal.
    fn cholesky(&self) -> Vec<Vec<f64>> {
        let mut rows: Vec<Vec<f64>> = (1..=self.diagonal.len()).map(|n| vec![0.0; n]).collect();
        for &([a, b], weight) in &self.links {
            rows[a.max(b) as usize][a.min(b) as usize] -= weight;
        }
        for (index, diagonal) in self.diagonal.iter().enumerate() {
            let (done, rest) = rows.split_at_mut(index);
            let row = &mut rest[0];
            for (column, above) in done.iter().enumerate() {
                row[column] = (row[column] - dot(&row[..column], &above[..column])) / above[column];
            }
            row[index] = (diagonal - dot(&row[..index], &row[..index])).sqrt();
        }
        rows
    }
}

/// A matrix's inverse, kept as the columns of its inverted factor, each from its diagonal down.
pub struct Inverse {
    columns: Vec<Vec<f64>>,
}

impl Inverse {
    pub fn at(&self, row: usize, column: usize) -> f64 {
        let (first, last) = (row.min(column), row.max(column));
        dot(&self.columns[first][last - first..], &self.columns[last])
    }
}

/// Eight running sums let the compiler use vector instructions without reordering anything.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

pub fn add_scaled(sum: &mut [f64], factor: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}
