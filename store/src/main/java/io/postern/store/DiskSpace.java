package io.postern.store;

/**
 * How many bytes of its disk a journal has taken, and how many more it can take for each purpose.
 * Each of the three limits is tighter than the one before it, and the last two may be negative.
 *
 * @param total what the journal has or could have
 * @param written what the segments have taken, discarded ones included; it only grows
 * @param kept what the kept segments take
 * @param forCopies leaves half of the reserve, for acknowledgements
 * @param forRecords leaves the reserve, what is {@linkplain Journal#setAside set aside}, and room
 *     to copy the largest segment forward
 * @param forMessages also leaves room to record deliveries while segments are being copied
 */
public record DiskSpace(
    long total, long written, long kept, long forCopies, long forRecords, long forMessages) {}
