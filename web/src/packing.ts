// Bytes as compressed base64 that is safe in a URL: the program in the page, and text in a link.

async function pipe(blob: Blob, through: GenericTransformStream, mostBytes = Infinity) {
    let sizeBytes = 0;
    const limit = new TransformStream<Uint8Array>({
        transform(bytes, stream) {
            sizeBytes += bytes.length;
            if (sizeBytes > mostBytes) throw new Error("too large");
            stream.enqueue(bytes);
        },
    });
    return new Uint8Array(
        await new Response(blob.stream().pipeThrough(through).pipeThrough(limit)).arrayBuffer(),
    );
}

export async function deflate(text: string): Promise<string> {
    const bytes = await pipe(new Blob([text]), new CompressionStream("deflate"));
    return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""))
        .replaceAll("+", "-")
        .replaceAll("/", "_")
        .replaceAll("=", "");
}

export async function inflate(
    packed: string,
    mostBytes?: number,
): Promise<Uint8Array<ArrayBuffer>> {
    const letters = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = new Uint8Array(letters.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
    return pipe(new Blob([bytes]), new DecompressionStream("deflate"), mostBytes);
}
