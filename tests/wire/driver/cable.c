// SPDX-License-Identifier: GPL-2.0 OR MIT
/* /dev/wire: a stream of frames in each direction, which `cat` can carry anywhere. */
#include <linux/kfifo.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "wirehca.h"

DEFINE_SPINLOCK(wire_lock);
struct state wire_state;

static DEFINE_KFIFO(outgoing, struct frame, 4096);
static DECLARE_WAIT_QUEUE_HEAD(changed);
static struct frame local_answer;

void wire_emit(const struct frame* frame) {
    WARN_ON_ONCE(!kfifo_in(&outgoing, frame, 1));
    wake_up(&changed);
}

/* Sends the frame and replaces it with its answer, if one comes. */
bool wire_ask(struct frame* frame) {
    static DEFINE_MUTEX(one_at_a_time);
    static u32 serial;
    bool answered;

    mutex_lock(&one_at_a_time);
    frame->key = cpu_to_be32(++serial);
    spin_lock_irq(&wire_lock);
    wire_emit(frame);
    answered = wait_event_lock_irq_timeout(changed, local_answer.key == frame->key, wire_lock, 30 * HZ);
    *frame = local_answer;
    spin_unlock_irq(&wire_lock);
    mutex_unlock(&one_at_a_time);
    return answered;
}

static void take(const struct frame* frame) {
    spin_lock_irq(&wire_lock);
    if (frame->kind == PACKET)
        wire_arrive(frame);
    else if (frame->kind == LOCAL)
        local_answer = *frame;
    else
        memcpy(&wire_state, frame->mad, sizeof(wire_state));
    spin_unlock_irq(&wire_lock);
    if (frame->kind != PACKET) wake_up(&changed);
    if (frame->kind == STATE) wire_announce_state();
}

/* There is one writer and one reader. A write may end within a frame. */
static ssize_t wire_write(struct file* file, const char __user* bytes, size_t size, loff_t* offset) {
    static struct frame frame;
    static size_t filled;

    for (size_t done = 0, part; done < size; done += part) {
        part = min(size - done, sizeof(frame) - filled);
        if (copy_from_user((u8*)&frame + filled, bytes + done, part)) return -EFAULT;
        filled = (filled + part) % sizeof(frame);
        if (!filled) take(&frame);
    }
    return size;
}

static ssize_t wire_read(struct file* file, char __user* bytes, size_t size, loff_t* offset) {
    unsigned int copied = 0;

    if (wait_event_interruptible(changed, !kfifo_is_empty(&outgoing))) return -ERESTARTSYS;
    return kfifo_to_user(&outgoing, bytes, size, &copied) ?: (int)copied;
}

static const struct file_operations wire_fops = {
    .owner = THIS_MODULE, .read = wire_read, .write = wire_write};
static struct miscdevice cable = {.minor = MISC_DYNAMIC_MINOR, .name = "wire", .fops = &wire_fops};

/* It has no exit: the guest is thrown away. */
static int __init wirehca_init(void) { return misc_register(&cable); }
module_init(wirehca_init);
MODULE_DESCRIPTION("InfiniBand test adapter for management datagrams");
MODULE_LICENSE("Dual MIT/GPL");
