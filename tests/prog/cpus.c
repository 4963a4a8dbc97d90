#include "cpus.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

static unsigned int numbers[MAX_CPUS];
static unsigned int count;

/* Before main(), since move_to_cpu() narrows the set. */
__attribute__((constructor)) static void find_cpus(void)
{
	unsigned int first = sched_getcpu();
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		abort();
	/* Starting where the scheduler put it keeps processes from crowding on one CPU. */
	for (unsigned int i = 0; i < CPU_SETSIZE && count < MAX_CPUS; i++)
		if (CPU_ISSET((first + i) % CPU_SETSIZE, &allowed))
			numbers[count++] = (first + i) % CPU_SETSIZE;
}

unsigned int cpu_count(void)
{
	return count;
}

unsigned int move_to_cpu(unsigned int index)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(numbers[index % count], &only);
	if (sched_setaffinity(0, sizeof(only), &only))
		abort();
	return numbers[index % count];
}

struct worker {
	pthread_t thread;
	pthread_barrier_t *start;
	unsigned int index;
	void (*job)(unsigned int index, void *context);
	void *context;
};

static void *work(void *argument)
{
	struct worker *worker = argument;

	move_to_cpu(worker->index);
	pthread_barrier_wait(worker->start);
	worker->job(worker->index, worker->context);
	return NULL;
}

void on_every_cpu(void (*job)(unsigned int index, void *context), void *context)
{
	struct worker workers[MAX_CPUS];
	pthread_barrier_t start;
	unsigned int total = count;

	pthread_barrier_init(&start, NULL, total);
	for (unsigned int i = 0; i < total; i++) {
		workers[i] = (struct worker){
		        .start = &start, .index = i, .job = job, .context = context};
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
			abort();
	}
	for (unsigned int i = 0; i < total; i++)
		pthread_join(workers[i].thread, NULL);
	pthread_barrier_destroy(&start);
}
