#include <tarry/base/byte_reader.h>
#include <tarry/record/perf/records.h>
#include <tarry/record/tasks/host_cpu.h>

namespace tarry {

RecordOrigin origin_of(const PerfRecord& record) {
  const size_t offset = record.header.type == PERF_RECORD_SAMPLE ? 0 : record.body.size() - sizeof(RecordOrigin);
  return ByteReader(record.body, offset).read<RecordOrigin>();
}

uint64_t decode_sample(const PerfRecord& record, ThreadSnapshot& snapshot) {
  ByteReader in(record.body);
  snapshot.time = in.read<RecordOrigin>().time;
  const uint64_t period = in.u64();
  snapshot.is_in_kernel = (record.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;

  snapshot.kernel_frames.clear();
  for (uint64_t left = in.u64(); left > 0; --left) {
    const uint64_t value = in.u64();
    if (value >= static_cast<uint64_t>(PERF_CONTEXT_MAX)) continue;
    snapshot.kernel_frames.push_back(snapshot.kernel_frames.empty() ? RuntimeAddress{value} : call_site({value}));
  }

  const uint64_t abi = in.u64();
  snapshot.is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
  snapshot.registers.reset();
  if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
    unwind::Registers& registers = snapshot.registers.emplace();
    for (const int number : kHostCpu.registers) {
      if (number == HostCpu::kProgramCounter) {
        registers.pc = {in.u64()};
      } else {
        registers.set(number, in.u64());
      }
    }
  }

  const Bytes reserved = in.take(in.u64());
  snapshot.stack = reserved.empty() ? reserved : ByteReader(reserved).take(in.u64());
  return period;
}

MappingEvent decode_mapping(const PerfRecord& record) {
  ByteReader in(record.body);
  MappingEvent event{.pid = in.read<pid_t>(), .time = origin_of(record).time};
  in.skip(sizeof(pid_t));
  event.range = {{in.u64()}, in.u64()};
  event.file_offset = in.u64();
  ByteReader identity(in.take(24));
  if ((record.header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
    const uint8_t size = identity.u8();
    identity.skip(3);
    event.build_id = identity.take(size);
  } else {
    identity.skip(8);  // The device.
    event.inode = identity.u64();
  }
  in.skip(8);  // Protection and flags.
  event.path = in.c_string();
  return event;
}

}  // namespace tarry
