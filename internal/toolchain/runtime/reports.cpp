// aclrtLaunchCallback, whose functions run on a thread of the program's own. A host function hands each to that thread.
#include <pthread.h>
#include <stdlib.h>

#include "acl/acl.h"
#include "call.h"
#include "system.h"

using simtbox::call;

namespace {

struct Report {
    aclrtCallback function;
    void* argument;
    uint64_t thread;
    bool blocks, done;
    Report* next;
};

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
// Those that their streams have reached, oldest first.
Report* reached;

void hand_over(void* argument) {
    auto* report = static_cast<Report*>(argument);
    pthread_mutex_lock(&mutex);
    Report** end = &reached;
    while (*end) end = &(*end)->next;
    *end = report;
    if (report->blocks) {
        while (!report->done) pthread_cond_wait(&finished, &mutex);
        free(report);
    }
    pthread_mutex_unlock(&mutex);
}

Report* take(uint64_t thread) {
    pthread_mutex_lock(&mutex);
    Report** place = &reached;
    while (*place && (*place)->thread != thread) place = &(*place)->next;
    Report* report = *place;
    if (report) *place = report->next;
    pthread_mutex_unlock(&mutex);
    return report;
}

}  // namespace

aclError aclrtSubscribeReport(uint64_t thread, aclrtStream stream) { return call(__func__, thread, stream); }
aclError aclrtUnSubscribeReport(uint64_t thread, aclrtStream stream) { return call(__func__, thread, stream); }

aclError aclrtLaunchCallback(aclrtCallback function, void* argument, aclrtCallbackBlockType block, aclrtStream stream) {
    uint64_t thread;
    if (const aclError error = call(__func__, function, block, stream, &thread)) return error;
    auto* report = static_cast<Report*>(malloc(sizeof(Report)));
    if (!report) return ACL_ERROR_BAD_ALLOC;
    *report = {function, argument, thread, block == ACL_CALLBACK_BLOCK, false, nullptr};
    const aclError error = aclrtLaunchHostFunc(stream, hand_over, report);
    if (error) free(report);
    return error;
}

aclError aclrtProcessReport(int32_t milliseconds) {
    const uint64_t thread = simtbox::word(pthread_self());
    if (milliseconds == 0 || milliseconds < -1) return call(__func__, milliseconds);
    // A deadline would need the clock, whose readings a replay plays back.
    Report* report = take(thread);
    for (int64_t waited = 0; !report && waited != milliseconds; ++waited) {
        simtbox::sleep_for({0, 1'000'000});
        report = take(thread);
    }
    if (!report) return ACL_ERROR_RT_REPORT_TIMEOUT;
    report->function(report->argument);
    pthread_mutex_lock(&mutex);
    report->done = true;
    if (!report->blocks) free(report);
    pthread_cond_broadcast(&finished);
    pthread_mutex_unlock(&mutex);
    return ACL_SUCCESS;
}
