#include "base/os/sync.h"

#include "base/grid.h"
#include "base/os/windows/native.h"

#include <float.h>
#include <process.h>
#include <stdlib.h>

void tb_lock(struct tb_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)&mutex->handle);
}

void tb_unlock(struct tb_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)&mutex->handle);
}

void tb_wait(struct tb_signal *signal, struct tb_mutex *mutex)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)&signal->handle, (SRWLOCK *)&mutex->handle,
                              INFINITE, 0);
}

void tb_wake_one(struct tb_signal *signal)
{
    WakeConditionVariable((CONDITION_VARIABLE *)&signal->handle);
}

void tb_wake_all(struct tb_signal *signal)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)&signal->handle);
}

void tb_do_once(struct tb_once *once, void (*task)(void))
{
    BOOL is_first;
    if (InitOnceBeginInitialize((INIT_ONCE *)&once->handle, 0, &is_first, NULL) && is_first) {
        task();
        InitOnceComplete((INIT_ONCE *)&once->handle, 0, NULL);
    }
}

struct thread_start {
    void *(*task)(void *);
    void *context;
};

static unsigned __stdcall run_thread(void *argument)
{
    struct thread_start start = *(struct thread_start *)argument;
    free(argument);
    /* MinGW's maths library computes on the x87, which only the first thread gets at its full
     * precision. Results would depend on the thread that made them. */
    _fpreset();
    start.task(start.context);
    return 0;
}

bool tb_thread_start(struct tb_thread *thread, void *(*task)(void *), void *context)
{
    struct thread_start *start = malloc(sizeof *start);
    if (!start)
        return false;
    *start = (struct thread_start){task, context};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how it gives the handle */
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, run_thread, start, 0, NULL);
    if (!thread->handle)
        free(start);
    return thread->handle;
}

void tb_thread_join(struct tb_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

/* A mask covers one group of up to 64 processors. With all of it, Windows 11 uses every group. */
int tb_core_count(void)
{
    DWORD_PTR allowed = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    int count = allowed == all ? (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)
                               : __builtin_popcountll(allowed);
    return TB_CLAMP(count, 1, TB_MAX_JOBS);
}
