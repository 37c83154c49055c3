//! The test that the GPU puts every digest to. All that match pass it, and the CPU sorts out the few others that do.

/// An inclusive run of heads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Span {
    pub first: u64,
    pub last: u64,
}

/// The first 64 bits of a digest.
pub fn head(digest: &[u8]) -> u64 {
    u64::from_be_bytes(*digest.first_chunk().expect("a digest has at least 20 bytes"))
}

pub struct Filter {
    /// At least one. They are in order, and apart from each other.
    pub spans: Vec<Span>,
    /// The bits of a head that count.
    pub head_mask: u64,
    /// The last word of a digest must be `tail` under `tail_mask`.
    pub tail: u32,
    pub tail_mask: u32,
}

impl Filter {
    /// `sorted` is in the order of its first heads.
    pub fn new(sorted: impl IntoIterator<Item = Span>, head_mask: u64, tail: u32, tail_mask: u32) -> Filter {
        let mut spans: Vec<Span> = Vec::new();
        for span in sorted {
            match spans.last_mut() {
                Some(last) if span.first <= last.last.saturating_add(1) => last.last = last.last.max(span.last),
                _ => spans.push(span),
            }
        }
        Filter { spans, head_mask, tail, tail_mask }
    }

    pub fn passes(&self, digest: &[u8]) -> bool {
        let (head, tail) = (head(digest), digest.last_chunk().expect("a digest has at least 20 bytes"));
        self.passes_words([(head >> 32) as u32, head as u32, u32::from_be_bytes(*tail)])
    }

    /// The same for a digest's first two big-endian words and its last.
    pub fn passes_words(&self, [first, second, tail]: [u32; 3]) -> bool {
        let head = (u64::from(first) << 32 | u64::from(second)) & self.head_mask;
        let span = self.spans.get(self.spans.partition_point(|span| span.last < head));
        span.is_some_and(|span| span.first <= head) && tail & self.tail_mask == self.tail
    }

    /// The share of all digests that pass.
    pub fn share(&self) -> f64 {
        let heads: f64 = self.spans.iter().map(|span| (span.last - span.first) as f64 + 1.0).sum();
        heads * 0.5f64.powi((self.head_mask.count_ones() + self.tail_mask.count_ones()) as i32)
    }

    /// The top bits of a head that pick its cell: enough that about one cell in 2,000 is marked.
    pub fn cell_bits(&self) -> u32 {
        (self.spans.len().ilog2() + 11).clamp(14, 25)
    }

    /// One bit for each cell: whether a span reaches it.
    pub fn cells(&self) -> Vec<u32> {
        let bits = self.cell_bits();
        let mut words = vec![0u32; 1 << (bits - 5)];
        for span in &self.spans {
            let [first, last] = [span.first, span.last].map(|head| (head >> (64 - bits)) as usize);
            for (word, at) in words[first / 32..=last / 32].iter_mut().zip((first & !31..).step_by(32)) {
                *word |= u32::MAX << first.saturating_sub(at) & u32::MAX >> (at + 31).saturating_sub(last);
            }
        }
        words
    }
}
