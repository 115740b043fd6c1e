"""Reads pictures with PIL, for pictures.sh. Usage: picture_check.py COMMAND ARGUMENT..."""
import sys

from PIL import Image, ImageChops, ImageSequence


def frames(paths):
    return [frame.convert('RGBA') for path in paths
            for frame in ImageSequence.Iterator(Image.open(path))]


def on(grey, frame):
    return Image.alpha_composite(Image.new('RGBA', frame.size, (grey, grey, grey, 255)), frame)


def error(path, *others):
    """The greatest difference of a level, on black and on white, between a file and stills."""
    ours, theirs = frames([path]), frames(others)
    assert [a.size for a in ours] == [b.size for b in theirs]
    return max(high for a, b in zip(ours, theirs) for grey in (0, 255)
               for _, high in ImageChops.difference(on(grey, a), on(grey, b)).getextrema())


def drawn(frame, background):
    rgba = tuple(bytes.fromhex(background))
    marks = Image.new('L', frame.size)
    marks.putdata([pixel != rgba and bool(pixel[3] or rgba[3]) for pixel in frame.getdata()])
    return marks.getbbox()


def union(stills, background):
    left, top, right, bottom = zip(*filter(None, (drawn(a, background) for a in stills)))
    return min(left), min(top), max(right), max(bottom)


def margins(background, *paths):
    """Round all that any of the pictures shows."""
    stills = frames(paths)
    (width, height), = {a.size for a in stills}
    left, top, right, bottom = union(stills, background)
    return f'{left} {top} {width - right} {height - bottom}'


def is_trim(background, *paths):
    """Whether the second half of the pictures are the first, cut to what any of those shows."""
    stills = frames(paths)
    whole, cropped = stills[:len(stills) // 2], stills[len(stills) // 2:]
    box = union(whole, background)
    return all(a.crop(box).size == b.size and a.crop(box).tobytes() == b.tobytes()
               for a, b in zip(whole, cropped))


def timing(path):
    image = Image.open(path)
    durations = [frame.load() and frame.info['duration'] for frame in ImageSequence.Iterator(image)]
    return ' '.join(map(str, ['loop', image.info['loop'], *durations]))


def kind(path):
    image = Image.open(path)
    return f'{image.format} {image.width}x{image.height} {image.convert("RGBA").getpixel((0, 0))}'


print(globals()[sys.argv[1]](*sys.argv[2:]))
