// The back end for an Alveo card, where the system is a user-managed kernel. It is compiled with
// each host, against the XRT that is installed then, whose interface to such a kernel is C++ alone.
#include <cudac2c/system.h>
#include <driver_types.h>

#include <experimental/xrt_ip.h>
#include <experimental/xrt_xclbin.h>
#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>

#include <chrono>
#include <filesystem>
#include <stdexcept>
#include <thread>

extern "C" void cudac2c_print_error(const char *format, ...);

namespace {

// The smallest bank of any card is a pseudo-channel of HBM.
constexpr size_t MEMORY_BYTES = size_t{256} << 20;

struct Card {
    xrt::device device;
    xrt::ip ip;
    xrt::bo memory;
};

// It is opened before this file's constructors would run, and used after its destructors would.
Card *card;

template <typename Action>
int attempt(const char *what, cudaError_t error, Action action) {
    try {
        action();
        return cudaSuccess;
    } catch (const std::exception &failure) {
        cudac2c_print_error("XRT cannot %s: %s", what, failure.what());
        return error;
    }
}

xrt::xclbin read_xclbin(const char *where) {
    namespace fs = std::filesystem;
    fs::path path =
        where ? where : fs::read_symlink("/proc/self/exe").replace_filename("system.xclbin");
    if (!fs::is_regular_file(path))
        throw std::runtime_error("there is no file '" + path.string() +
                                 "'\nnote: link it with v++, or set CUDAC2C_DEVICE=xrt:FILE");
    return xrt::xclbin(path.string());
}

// The bank that the linker gave to the kernel's memory port.
xrt::memory_group bank_of(const xrt::xclbin &binary, const char *name) {
    xrt::xclbin::kernel kernel = binary.get_kernel(name);
    if (kernel)
        for (const auto &unit : kernel.get_cus())
            for (const auto &argument : unit.get_args())
                if (argument && !argument.get_mems().empty())
                    return argument.get_mems().front().get_index();
    throw std::runtime_error(std::string("the file has no kernel '") + name + "' with a memory");
}

int open_card(const Cudac2cSystem *system, const char *where, Cudac2cDeviceMemory *memory) {
    return attempt("load the design", cudaErrorNoDevice, [&] {
        xrt::xclbin binary = read_xclbin(where);
        xrt::memory_group bank = bank_of(binary, system->name);
        xrt::device device(0u);
        xrt::ip ip(device, device.load_xclbin(binary), system->name);
        card = new Card{device, ip, xrt::bo(device, MEMORY_BYTES, bank)};
        *memory = {card->memory.address(), MEMORY_BYTES};
    });
}

int read_register(uint32_t offset, uint32_t *word) {
    return attempt("read a register", cudaErrorDevicesUnavailable,
                   [&] { *word = card->ip.read_register(offset); });
}

int write_register(uint32_t offset, uint32_t word) {
    return attempt("write a register", cudaErrorDevicesUnavailable,
                   [&] { card->ip.write_register(offset, word); });
}

int upload(uint64_t offset, const void *from, size_t bytes) {
    return attempt("copy to the card", cudaErrorDevicesUnavailable, [&] {
        card->memory.write(from, bytes, offset);
        card->memory.sync(XCL_BO_SYNC_BO_TO_DEVICE, bytes, offset);
    });
}

int download(uint64_t offset, void *to, size_t bytes) {
    return attempt("copy from the card", cudaErrorDevicesUnavailable, [&] {
        card->memory.sync(XCL_BO_SYNC_BO_FROM_DEVICE, bytes, offset);
        card->memory.read(to, bytes, offset);
    });
}

// Polling needs nothing of the card's shell.
int pause_briefly() {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    return cudaSuccess;
}

} // namespace

const Cudac2cBackend cudac2c_xrt_backend = {"xrt",  open_card, read_register, write_register,
                                            upload, download,  pause_briefly};
