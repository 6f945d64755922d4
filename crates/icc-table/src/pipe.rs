//! Rows that are read as they arrive, from a pipe that may stay open.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
    sync::mpsc::{
        RecvTimeoutError::{self, Disconnected, Timeout},
        sync_channel,
    },
    thread,
    time::{Duration, Instant},
};

use crate::{
    Error, ReadOptions, Reader, Result, Schema,
    formats::{
        self, Hints,
        lines::{line_count, lines},
    },
    input::{Input, STDIN, display_name, stdin_for},
    limits,
};

/// Input that ends this soon after its first byte is read as a whole file is.
const PATIENCE: Duration = Duration::from_millis(25);
/// The most that is taken at once, so that memory stays flat however fast the rows come.
const CHUNK_BYTES: usize = 8 << 20;
const READ_BYTES: usize = 64 << 10;

/// Waits for the next bytes, for no longer than any time that it is given.
type Arrivals =
    Box<dyn FnMut(Option<Duration>) -> Result<io::Result<Vec<u8>>, RecvTimeoutError> + Send>;

/// A source of rows for a model, which gives a [`Reader`] one stretch of them after another.
///
/// Delimited text and JSON Lines come as they arrive, and their first rows settle the layout. All
/// else comes whole, once the pipe is closed.
pub struct Pipe {
    name: String,
    arrivals: Arrivals,
    /// What has arrived, and has not been given to a reader.
    pending: Vec<u8>,
    next_line: u64,
    is_closed: bool,
}

impl Pipe {
    /// Starts to read `path`, unless that is a file or a folder.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Option<Self>> {
        let is_pipe = |found: fs::Metadata| !found.is_file() && !found.is_dir();
        if let Some(stdin) = stdin_for(path, options)? {
            let is_pipe = stdin.metadata().map_or(true, is_pipe);
            return Ok(is_pipe.then(|| Self::new(STDIN, stdin)));
        }
        let name = display_name(path);
        let open = || {
            Ok(Self::new(
                &name,
                File::open(path).map_err(Error::io(&name))?,
            ))
        };
        fs::metadata(path).is_ok_and(is_pipe).then(open).transpose()
    }

    /// Starts to read `source` on a thread of its own. Messages call it `name`.
    pub fn new(name: &str, mut source: impl Read + Send + 'static) -> Self {
        let (sender, arrivals) = sync_channel(CHUNK_BYTES / READ_BYTES);
        thread::spawn(move || {
            let mut buffer = vec![0; READ_BYTES];
            loop {
                let arrival = match source.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    read => read.map(|count| buffer[..count].to_vec()),
                };
                if sender.send(arrival).is_err() {
                    return;
                }
            }
        });
        let wait = move |patience| match patience {
            Some(patience) => arrivals.recv_timeout(patience),
            None => arrivals.recv().map_err(|_| Disconnected),
        };
        Self::of_arrivals(name, Box::new(wait))
    }

    /// Takes `messages` as if a long pause followed each. They need not end with a row.
    pub fn of_messages(
        name: &str,
        messages: impl IntoIterator<Item = Vec<u8>, IntoIter: Send + 'static>,
    ) -> Self {
        let mut messages = messages.into_iter();
        let wait = move |patience| match patience {
            Some(_) => Err(Timeout),
            None => messages.next().map(Ok).ok_or(Disconnected),
        };
        Self::of_arrivals(name, Box::new(wait))
    }

    fn of_arrivals(name: &str, arrivals: Arrivals) -> Self {
        Self {
            name: name.to_owned(),
            arrivals,
            pending: Vec::new(),
            next_line: 1,
            is_closed: false,
        }
    }

    /// Waits for the first rows, and opens them as [`Reader::open_for`] does a file.
    pub fn reader(&mut self, schema: &Schema, options: &ReadOptions) -> Result<(Reader, Schema)> {
        let hints = Hints::new(options, Some(schema));
        let open = |input| {
            Reader::matched(
                formats::open_input(input, &[Path::new("-")], &hints)?,
                schema,
            )
        };
        loop {
            self.receive(PATIENCE)?;
            let ends_line = |byte: &u8| matches!(byte, b'\n' | b'\r');
            let end = self
                .pending
                .iter()
                .rposition(ends_line)
                .map_or(0, |at| at + 1);
            let is_endless = self.pending.len() > limits::ROW_BYTES;
            if self.is_closed || is_endless || !formats::is_open_ended(&self.pending, options) {
                return open(self.spool()?);
            }
            let head = &self.pending[..end];
            let (mut reader, located) = match open(Input::in_memory(&self.name, head.to_vec())) {
                Ok((reader, _)) if reader.opened.rows.extent() == 0 => continue,
                Err(_) if !is_telling(head, options) => continue,
                opened => opened?,
            };
            let Some(body) = reader.opened.rows.open_ended_body() else {
                return open(self.spool()?);
            };
            // The rows are taken again, now that it is known which line ends are inside quotes.
            self.pending.drain(..body.bytes.start as usize);
            self.next_line = body.first_line;
            self.hand_over(&mut reader);
            return Ok((reader, located));
        }
    }

    /// Whether rows may yet come that its [`reader`](Self::reader) does not have.
    pub fn is_open(&self) -> bool {
        !self.is_closed
    }

    /// Waits for more rows, which replace those of the [`reader`](Self::reader). Returns whether
    /// any came before the pipe was closed.
    pub fn advance(&mut self, reader: &mut Reader) -> Result<bool> {
        while !self.is_closed {
            self.receive(Duration::ZERO)?;
            if self.hand_over(reader) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives `reader` the whole rows that are pending, and returns whether there were any. What
    /// would be a footer stays pending, until more rows show that it is none.
    fn hand_over(&mut self, reader: &mut Reader) -> bool {
        let rows = &mut reader.opened.rows;
        let body = rows.open_ended_body().expect("a reader of this pipe");
        let end = match body.whole_rows(&self.pending) {
            // The reader refuses a row that is too long.
            end if self.is_closed || self.pending.len() - end > 2 * limits::ROW_BYTES => {
                self.pending.len()
            }
            end => end,
        };
        let (mut end, note) = rows.above_footer(&self.pending[..end]);
        if end == 0 && self.pending.len() > 2 * limits::ROW_BYTES {
            end = self.pending.len();
        }
        (reader.opened.notes).extend(note.filter(|_| self.is_closed));

        let body = rows.open_ended_body().expect("a reader of this pipe");
        // Two buffers take turns, since fresh memory costs a fault for each page.
        let mut bytes = std::mem::replace(&mut self.pending, body.input.take_buffer());
        self.pending.extend(bytes.drain(end..));
        (body.bytes, body.first_line) = (0..end as u64, self.next_line);
        self.next_line += line_count(&bytes) as u64;
        body.input = Input::in_memory(&self.name, bytes);
        end > 0
    }

    /// Waits for some bytes or the end, and takes all else that comes within `patience`.
    fn receive(&mut self, patience: Duration) -> Result<()> {
        let mut arrival = (self.arrivals)(None);
        let (deadline, most) = (Instant::now() + patience, self.pending.len() + CHUNK_BYTES);
        while let Ok(bytes) = arrival {
            self.pending.extend(bytes.map_err(Error::io(&self.name))?);
            if self.pending.len() >= most {
                return Ok(());
            }
            let left = deadline.saturating_duration_since(Instant::now());
            arrival = (self.arrivals)(Some(left));
        }
        self.is_closed = matches!(arrival, Err(Disconnected));
        Ok(())
    }

    /// Everything up to the end, as a temporary file.
    fn spool(&mut self) -> Result<Input> {
        let mut file = Input::scratch_file(&self.name)?;
        let pending = Ok(std::mem::take(&mut self.pending));
        let mut all = [pending]
            .into_iter()
            .chain(std::iter::from_fn(|| (self.arrivals)(None).ok()));
        (all.try_for_each(|bytes| file.write_all(&bytes?))).map_err(Error::io(&self.name))?;
        self.is_closed = true;
        Input::new(&self.name, file)?.unzipped()
    }
}

/// Whether these lines show a layout. A lone line may be a title, which only the next can tell.
fn is_telling(head: &[u8], options: &ReadOptions) -> bool {
    let is_row = |line: &&[u8]| !line.trim_ascii().is_empty() && !line.starts_with(b"# ");
    let mut rows = lines(head)
        .skip(options.skip_rows.unwrap_or(0))
        .filter(is_row);
    rows.next().is_some_and(|row| row[0] == b'{') || rows.next().is_some()
}

impl std::fmt::Debug for Pipe {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Pipe");
        fields.field("name", &self.name).finish_non_exhaustive()
    }
}
