// Launches in which each thread follows a script. The first argument chooses the scripts. Nearly
// all steps keep to their block's own part of the buffers, and a few do something that others can notice.
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>
#include "acl/acl.h"
#include "simt_api/asc_simt.h"

constexpr unsigned kThreads = 64, kSteps = 8, kMostBlocks = 100, kShare = 200, kWords = kMostBlocks * kShare;

enum Action : unsigned {
    Nothing, Read, Write, WriteByte, Gather, Broadcast, Accumulate, Shared, Local, Rotate, Volatile, Fresh, kTame,
    ReadAny = kTame, WriteAny, Ticket, Print, Divide, Stray, Unset, Clock, Publish, Wait, kActions
};

struct Buffers {
    __gm__ unsigned *script, *input, *data, *fresh, *flags;
    __gm__ float* sums;
};

template <class Tile> CALLEE inline void follow(Buffers b, Tile tile) {
    const unsigned t = threadIdx.x, own = blockIdx.x * kShare + t;
    unsigned sum = t, local[4] = {};
    for (unsigned step = 0; step < kSteps; ++step) {
        const unsigned order = b.script[blockIdx.x * kSteps + step], at = order >> 8, action = order & 0xff;
        if (action < kTame || t == at % kThreads) switch (action) {
        case Read: sum += b.data[own + at % 3 * kThreads]; break;
        case Write: b.data[own + at % 3 * kThreads] = sum; break;
        case WriteByte: ((__gm__ char*)&b.data[own])[at % 4] = sum; break;
        case Gather: sum += b.input[(at + t * t * 37) % kWords]; break;
        case Broadcast: sum += b.input[at % 8]; break;
        case Accumulate: asc_atomic_add(&b.sums[(at + t) % 5], 1.0f / (1 + sum % 1000)); break;
        case Shared: tile[t] = sum; asc_syncthreads(); sum += tile[(t + at) % kThreads]; asc_syncthreads(); break;
        case Local: local[(at + t) % 4] += sum; sum += local[at % 4] + (size_t)local % 1000003 + (size_t)tile % 1000003; break;
        case Rotate: asc_syncthreads(); sum += b.data[own - t + (t + at) % kThreads]; asc_syncthreads(); break;
        case Volatile: sum += ((volatile __gm__ unsigned*)b.data)[own]; break;
        case Fresh: b.fresh[own] = sum; sum += b.fresh[own] * 3; break;
        case ReadAny: sum += b.data[at % kWords]; break;
        case WriteAny: (at & 1 ? b.data : b.input)[at % kWords] = sum; break;
        case Ticket: sum += asc_atomic_add(&b.flags[0], 1u); break;
        case Print: printf("%u has %u\n", own, sum); break;
        case Divide: sum /= at % 2; break;
        case Stray: b.data[kWords + at % 16] = sum; break;
        case Unset: sum += b.fresh[at % kWords]; break;
        case Clock: sum += clock(); break;
        case Publish: asc_threadfence(); ((volatile __gm__ unsigned*)b.flags)[1] = 1; break;
        case Wait: while (!((volatile __gm__ unsigned*)b.flags)[1]) {} break;
        }
    }
    b.data[own] = sum;
}

void launch(Buffers b, unsigned blocks, aclrtStream stream);

int main(int, char** argv) {
    std::mt19937 random(std::atoi(argv[1]));
    aclInit(nullptr);
    aclrtSetDevice(0);
    std::vector<void*> all;
    auto upload = [&](const std::vector<unsigned>& words, bool sets = true) {
        void* device;
        aclrtMalloc(&device, words.size() * 4, ACL_MEM_MALLOC_HUGE_FIRST);
        if (sets) aclrtMemcpy(device, words.size() * 4, words.data(), words.size() * 4, ACL_MEMCPY_HOST_TO_DEVICE);
        all.push_back(device);
        return (unsigned*)device;
    };
    std::vector<unsigned> words(kWords);
    for (unsigned& word : words) word = random();
    Buffers b{nullptr, upload(words), upload(words), upload(words, false), upload({0, 0}), (float*)upload({0, 0, 0, 0, 0})};
    aclrtStream streams[2];
    for (aclrtStream& stream : streams) aclrtCreateStream(&stream);

    for (int round = 0; round < 3; ++round) {
        const unsigned blocks = 2 + random() % (random() % 3 ? 20 : kMostBlocks - 2), tame = random();
        std::vector<unsigned> script(blocks * kSteps);
        for (unsigned& order : script) {
            const unsigned action = random() % kTame;
            order = random() << 8 | (tame >> action & 1 ? action : Nothing);
        }
        for (int wild = random() % 5 / 3 * (1 + random() % 3); wild > 0; --wild) {
            const unsigned action = kTame + random() % (kActions - kTame);
            script[random() % script.size()] = random() << 8 | action;
            if (action == Wait && random() % 4) script[random() % script.size()] = Publish;
        }
        b.script = upload(script);
        aclrtStream stream = streams[random() % 4 == 0];
        launch(b, blocks, stream);
        if (random() % 5 == 0) aclrtMemset(random() % 2 ? b.data : b.input, 4 * kWords, 1, 4 * (random() % kWords));
        if (random() % 2) aclrtSynchronizeStream(stream);
    }
    aclrtSynchronizeDevice();
    for (auto [buffer, count] : {std::pair{b.input, kWords}, {b.data, kWords}, {b.fresh, kWords}, {b.flags, 2u}, {(unsigned*)b.sums, 5u}}) {
        aclrtMemcpy(words.data(), 4 * count, buffer, 4 * count, ACL_MEMCPY_DEVICE_TO_HOST);
        unsigned long hash = 0;
        for (unsigned i = 0; i < count; ++i) hash = hash * 1000003 + words[i];
        std::printf("%lx\n", hash);
    }
    for (void* buffer : all) aclrtFree(buffer);
    aclFinalize();
}
