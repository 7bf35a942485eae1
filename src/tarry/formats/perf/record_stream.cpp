#include <algorithm>
#include <array>
#include <bit>

#include <zstd.h>

#include <tarry/base/byte_reader.h>
#include <tarry/formats/perf/record_stream.h>

namespace tarry::perf_data {
namespace {

constexpr uint64_t kPipeHeaderSize = 16;
constexpr uint64_t kLargestPart = 256U << 20U;
constexpr const char* kCutShort = "it is cut short";

/// Each CPU's records come in order, in rounds. A record is never older than the newest of the round before the last.
class TimeOrder {
 public:
  explicit TimeOrder(const std::function<void(const Record&)>& take) : take_(take) {}

  void add(Nanoseconds time, const Record& record) {
    if (time == 0 && record.header.type == RecordType::DeferredChain) time = newest_;  // It follows its samples.
    if (time == 0 || time == UINT64_MAX) return take_(record);
    newest_ = std::max(newest_, time);
    waiting_.push_back({time, record.header, {record.body.begin(), record.body.end()}});
    size_ += sizeof(Waiting) + record.body.size();
    if (size_ < kLargestPart) return;
    sort();
    release_until(waiting_[waiting_.size() / 2].time);
  }

  void end_round() { release_until(std::exchange(newest_of_last_round_, newest_)); }

  void release_until(Nanoseconds time) {
    sort();
    const auto end = std::ranges::upper_bound(waiting_, time, {}, &Waiting::time);
    const std::vector<Waiting> due(std::move_iterator(waiting_.begin()), std::move_iterator(end));
    waiting_.erase(waiting_.begin(), end);
    for (const Waiting& record : due) {
      size_ -= sizeof(Waiting) + record.body.size();
      take_({record.header, record.body});
    }
  }

 private:
  struct Waiting {
    Nanoseconds time = 0;
    RecordHeader header;
    std::vector<uint8_t> body;
  };

  void sort() { std::ranges::stable_sort(waiting_, {}, &Waiting::time); }

  const std::function<void(const Record&)>& take_;
  std::vector<Waiting> waiting_;
  uint64_t size_ = 0;
  Nanoseconds newest_ = 0;
  Nanoseconds newest_of_last_round_ = 0;
};

class RecordStream {
 public:
  RecordStream(Header& header, TimeOrder& order) : header_(header), order_(order) {}

  /// Without a size, it reads to the end.
  void read(ByteSource& source, std::optional<uint64_t> size) {
    std::vector<uint8_t> buffer(UINT16_MAX);
    for (uint64_t position = 0; position < size.value_or(UINT64_MAX);) {
      const Bytes head = source.read(std::span(buffer).first(sizeof(RecordHeader)));
      if (head.empty() && !size) return;
      if (head.size() < sizeof(RecordHeader)) fail(kCutShort);
      const auto header = ByteReader(head).read<RecordHeader>();
      const Bytes body = source.read(std::span(buffer).first(body_size(header)));
      if (body.size() < body_size(header)) fail(kCutShort);
      uint64_t attached = 0;
      if (header.type == RecordType::TracingData) attached = (ByteReader(body).u32() + uint64_t{7}) / 8 * 8;
      if (header.type == RecordType::HardwareTrace) attached = ByteReader(body).u64();
      source.skip(attached);
      position += header.size + attached;
      ByteReader in(body);
      if (header.type == RecordType::Compressed) inflate(body);
      if (header.type == RecordType::Compressed2) inflate(in.take(in.u64()));
      handle({header, body});
    }
  }

 private:
  static size_t body_size(const RecordHeader& header) {
    if (header.size < sizeof header) fail("a record is damaged");
    return header.size - sizeof header;
  }

  void handle(const Record& record) {
    constexpr uint64_t kNewName = 2;
    const RecordType type = record.header.type;
    if (type < RecordType::Attributes) return order_.add(time_of(header_, record), record);
    ByteReader in(record.body);
    if (type == RecordType::EndOfRound) {
      order_.end_round();
    } else if (type == RecordType::Attributes) {
      const Bytes attributes = in.take(ByteReader(record.body, 4).u32());
      header_.add_event(attributes, in.rest());
    } else if (type == RecordType::Feature) {
      const uint64_t number = in.u64();
      header_.add_feature(number, in.rest());
    } else if (type == RecordType::BuildId) {
      header_.add_build_id(record.header.flags, record.body);
    } else if (type == RecordType::EventUpdate && in.u64() == kNewName) {
      const auto event = header_.event_of_id.find(in.u64());
      if (event != header_.event_of_id.end()) header_.events[event->second].name = in.c_string();
    }
  }

  /// The compressed records are one zstd stream, in which a record may span two of them.
  void inflate(Bytes compressed) {
    ZSTD_inBuffer from{compressed.data(), compressed.size(), 0};
    for (bool has_more = true; has_more;) {
      ZSTD_outBuffer to{inflated_.data(), inflated_.size(), filled_};
      if (ZSTD_isError(ZSTD_decompressStream(zstd_.get(), &to, &from)) != 0) fail("its compressed data is damaged");
      has_more = from.pos < from.size || to.pos == to.size;
      ByteReader in(Bytes(inflated_).first(to.pos));
      while (in.remaining() >= sizeof(RecordHeader)) {
        const auto header = ByteReader(in).read<RecordHeader>();
        if (in.remaining() < sizeof header + body_size(header)) break;
        handle({header, in.take(header.size).subspan(sizeof header)});
      }
      filled_ = in.remaining();
      std::memmove(inflated_.data(), inflated_.data() + in.position(), filled_);
    }
  }

  Header& header_;
  TimeOrder& order_;
  std::unique_ptr<ZSTD_DStream, size_t (*)(ZSTD_DStream*)> zstd_{ZSTD_createDStream(), &ZSTD_freeDStream};
  std::vector<uint8_t> inflated_ = std::vector<uint8_t>(1U << 20U);
  size_t filled_ = 0;
};

struct FilePart {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct FileHeader {
  uint64_t magic = 0;
  uint64_t size = 0;
  uint64_t event_size = 0;
  FilePart events;
  FilePart data;
  FilePart unused;
  std::array<uint64_t, 4> features{};
};

/// A file but for its data.
struct FileEnds {
  std::vector<uint8_t> head;
  uint64_t tail_start = UINT64_MAX;
  std::vector<uint8_t> tail;

  Bytes operator[](const FilePart& part) const {
    return part.offset < tail_start ? ByteReader(head, part.offset).take(part.size)
                                    : ByteReader(tail, part.offset - tail_start).take(part.size);
  }
};

void read_tail(const std::string& path, const FileHeader& file, FileEnds& ends) {
  Input again(path);
  ends.tail_start = file.data.offset + file.data.size;
  again.stream().skip(ends.tail_start);
  again.stream().read_up_to(kLargestPart, ends.tail);
}

/// They come before the data, or after it where `perf inject` has made a file from a pipe.
void read_events(const FileHeader& file, const FileEnds& ends, Header& header) {
  for (ByteReader events(ends[file.events]); !events.at_end();) {
    const Bytes attributes = events.take(file.event_size - sizeof(FilePart));
    header.add_event(attributes, ends[events.read<FilePart>()]);
  }
}

void read_features(const FileHeader& file, const FileEnds& ends, Header& header) {
  ByteReader table(ends.tail);
  for (uint64_t left = file.features[0]; left != 0; left &= left - 1)
    header.add_feature(std::countr_zero(left), ends[table.read<FilePart>()]);
}

FileHeader read_file_header(ByteSource& source, std::vector<uint8_t>& head) {
  constexpr unsigned kIsFolder = 24;
  source.read_up_to(sizeof(FileHeader), head);
  const auto file = ByteReader(head).read<FileHeader>();
  if ((file.features[0] >> kIsFolder & 1U) != 0)
    fail("it is part of a folder from `perf record --threads`. Join that with: perf inject -i FOLDER -o FILE");
  if (file.data.offset > kLargestPart || file.event_size <= sizeof(FilePart)) fail("its header is damaged");
  source.read_up_to(file.data.offset, head);
  return file;
}

}  // namespace

std::string read_records(Input& input, Header& header, const std::function<void(const Record&)>& take) {
  FileEnds ends;
  std::vector<uint8_t>& head = ends.head;
  input.stream().read_up_to(kPipeHeaderSize, head);
  std::optional<uint64_t> size;
  std::string damage;
  if (ByteReader(head, 8).u64() != kPipeHeaderSize) {
    if (!input.can_be_read_again())
      fail(
          "it names its binaries at its end, so it cannot come through a pipe. Name the file, or use perf record -o -");
    const FileHeader file = read_file_header(input.stream(), head);
    if (file.data.size != 0) read_tail(input.location(), file, ends);
    read_events(file, ends, header);
    if (file.data.size == 0) {
      damage = "perf is still running, or was killed";
    } else {
      size = file.data.size;
      if (!guarded([&] { read_features(file, ends, header); })) damage = kCutShort;
    }
  }
  TimeOrder order(take);
  const Result<void> read = guarded_from_damage([&] { RecordStream(header, order).read(input.stream(), size); });
  const Result<void> released = guarded_from_damage([&] { order.release_until(UINT64_MAX); });
  if (!input.stream().damage().empty()) return input.stream().damage();
  if (!read) return read.error().message;
  return released ? damage : released.error().message;
}

}  // namespace tarry::perf_data
