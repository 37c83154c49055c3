// The x coordinate itself: x-mask and npub.

#import vanity/images

fn digest(x: Words, y: Words, flip: u32) -> Digest {
    return Digest(x[7], x[6], x[5], x[4], x[3], x[2], x[1], x[0]);
}
